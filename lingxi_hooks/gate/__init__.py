"""The gate between proposals and notes: who may store what, and what waits for the user."""
