"""Learning and delivery together, on real histories."""
