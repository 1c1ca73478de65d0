"""One small protocol, four backends and the budget."""
