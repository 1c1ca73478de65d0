"""All that differs per host: payloads, transcripts and registration."""

HOSTS = ("claude", "codex")
