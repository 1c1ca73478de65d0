class LingxiError(Exception):
    """An expected failure. Its message says why, and what to do."""
