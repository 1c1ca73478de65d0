"""Learning from pull-request review comments, when the user asks for it."""
