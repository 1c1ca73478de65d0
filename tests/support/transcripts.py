"""Transcript files in each host's own format, from turns of (role, text)."""

import json
import os
import time
import uuid
from pathlib import Path

from lingxi_hooks.hosts.claude import folder_name
from lingxi_hooks.text import timestamp
from tests.support import copilot
from tests.support.gemini import gemini_transcript, log_typed


def transcript(world, *turns, host="claude", cwd=None, hours_ago=2, session=None):
    """Write one where the host would.

    A bare string is the user's. The roles are user, assistant, tool and injected; `moved` gives
    the folder that the conversation goes on in, and `ran` a command of the agent's.
    """
    session, cwd, at = (
        session or str(uuid.uuid4()),
        str(cwd or world.repo),
        time.time() - 3600 * hours_ago,
    )
    turns = [("user", turn) if isinstance(turn, str) else turn for turn in turns]
    path, records = path_and_records(world, turns, host, session, cwd)
    if host == "gemini":
        log_typed(path.parents[1], session, *(text for role, text in turns if role == "user"))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            json.dumps(record | {"timestamp": timestamp(at)}) + "\n" for record in records
        )
    os.utime(path, (at, at))
    return path


def path_and_records(world, turns, host, session, cwd):
    """The records have no time yet."""
    if host == "claude":
        path = world.home / ".claude/projects" / folder_name(cwd) / f"{session}.jsonl"
        return path, _claude(turns, session, cwd)
    if host == "copilot":
        path = world.home / ".copilot/session-state" / session / "events.jsonl"
        return path, copilot.transcript_records(turns, session, cwd)
    if host == "gemini":
        return gemini_transcript(world, turns, session, cwd)
    path = world.home / f".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{session}.jsonl"
    return path, _codex(turns, session, cwd)


def _claude(turns, session, cwd):
    parent = None
    for number, (role, text) in enumerate(turns):
        if role == "moved":
            cwd = str(text)
            continue
        call = {"type": "tool_use", "name": "Bash", "input": {"command": text}}
        record = {
            "ran": {"type": "assistant", "message": {"content": [call]}},
            "user": {
                "message": {"content": text},
                "origin": {"kind": "human"},
                "promptSource": "typed",
            },
            "assistant": {
                "type": "assistant",
                "message": {"content": [{"type": "text", "text": text}]},
            },
            "tool": {
                "message": {"content": [{"type": "tool_result", "content": text}]},
                "toolUseResult": {},
            },
            "injected": {
                "type": "attachment",
                "attachment": {"type": "hook_additional_context", "content": [text]},
            },
        }[role]
        own = f"{session}-{number}"
        yield {
            "type": "user",
            "uuid": own,
            "parentUuid": parent,
            "sessionId": session,
            "cwd": cwd,
        } | record
        parent = own


def _codex(turns, session, cwd):
    meta = {
        "id": session,
        "cwd": cwd,
        "originator": "codex-tui",
        "source": "cli",
        "thread_source": "user",
    }
    yield {"type": "session_meta", "payload": meta}
    for number, (role, text) in enumerate(turns):
        if role == "moved":
            yield {"type": "turn_context", "payload": {"cwd": str(text)}}
            continue
        if role not in ("tool", "ran"):
            speaker = "developer" if role == "injected" else role
            content = [
                {"type": "output_text" if role == "assistant" else "input_text", "text": text}
            ]
            yield {
                "type": "response_item",
                "payload": {"type": "message", "role": speaker, "content": content},
            }
        if role != "injected":
            item = {
                "user": {"type": "UserMessage", "content": [{"type": "text", "text": text}]},
                "assistant": {"type": "AgentMessage", "content": [{"type": "Text", "text": text}]},
                "ran": {"type": "CommandExecution", "command": ["sh", "-c", text]},
                "tool": {"type": "CommandExecution", "aggregated_output": text},
            }[role]
            yield {
                "type": "event_msg",
                "payload": {"type": "item_completed", "item": item | {"id": f"item-{number}"}},
            }
