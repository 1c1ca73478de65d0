"""Init, task and vet."""
