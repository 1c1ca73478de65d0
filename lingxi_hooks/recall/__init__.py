"""Finding the notes that matter to a turn, and delivering each once."""
