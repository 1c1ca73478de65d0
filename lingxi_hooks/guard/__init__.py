"""Checks: rules that a pattern can decide. An aid, not a security boundary."""
