"""Saving all that git does not hold into one archive, and restoring it."""
