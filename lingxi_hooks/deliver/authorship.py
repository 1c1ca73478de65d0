"""Whether a prompt that a hook heard was the user's word. An agent can schedule prompts too."""

from __future__ import annotations

import time

from lingxi_hooks import hosts
from lingxi_hooks.state.conversation import Submission

_LAG_SECONDS = 2
"""A host writes a prompt down after the hook has heard it, at times after the first tool call."""
_TRUSTED_SECONDS = 7 * 86400


def is_the_users(submission: Submission) -> bool:
    """Where the transcript lacks the prompt it counts, unless the transcript may have expired."""
    if not submission.turn_id or submission.host not in hosts.HOSTS:
        return True
    host = hosts.load(submission.host)
    while (was_scheduled := host.was_scheduled(submission.transcript, submission.turn_id)) is None:
        age = abs(time.time() - submission.at)
        if age >= _LAG_SECONDS:
            return age < _TRUSTED_SECONDS
        time.sleep(0.05)
    return not was_scheduled
