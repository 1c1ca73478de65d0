"""Whether lingxi loses anything under stress, and whether its state stays bounded."""
