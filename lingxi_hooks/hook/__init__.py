"""One handler per host event."""
