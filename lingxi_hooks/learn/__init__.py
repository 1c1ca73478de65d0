"""From what the human said to notes: reading, judging, and admission to the store."""
