"""Firing the registered hook command as a host would, to see whether it works."""

import json
import os
import subprocess

from lingxi_hooks.hosts import DEFAULT
from lingxi_hooks.hosts.launcher import hook_command


def context_for(prompt: str, *, cwd: str, session: str, variables: dict[str, str]) -> str:
    """What the agent would be given beside a prompt."""
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": session,
        "prompt": prompt,
        "cwd": cwd,
    }
    done = subprocess.run(
        ["/bin/sh", "-c", hook_command(DEFAULT)],
        input=json.dumps(payload).encode(),
        capture_output=True,
        env=os.environ | variables,
    )
    output = json.loads(done.stdout or "{}")
    return str(output.get("hookSpecificOutput", {}).get("additionalContext", ""))
