"""The entry point that the hosts call."""
