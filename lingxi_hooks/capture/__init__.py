"""From what the human said to notes."""
