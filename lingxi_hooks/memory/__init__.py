"""The note, its file format, and the one writer."""
