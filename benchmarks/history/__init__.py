"""Delivery, judged on histories of real conversations."""
