"""The note, its file, the store, and the state of each note."""
