"""One self-contained page that shows how a developer and their team decide."""
