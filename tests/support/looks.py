"""What an agent and its user can see of the memory."""

import itertools
import shutil
from pathlib import Path

from tests.support.world import context_of

AGENT = {"env": {"CLAUDECODE": "1"}}
_sessions = itertools.count()


def remember(world, rule, *flags, **options):
    return world.cli("remember", rule, *flags, "--json", **options).json["id"]


def states(world, **options):
    return {note["one_liner"]: note["state"] for note in world.notes("--all", **options)}


def inbox(world, **options):
    return {item["id"]: item["reason"] for item in world.cli("inbox", "--json", **options).json}


def told_at_the_start(world, **options):
    """The rules that a new conversation gets."""
    brief = context_of(world.hook("SessionStart", session=f"new-{next(_sessions)}", **options))
    return sorted(line[2:].rpartition(" (")[0] for line in brief.splitlines()[1:])


def effect(world, tool, given, **options):
    """What the guards make of a tool call: "blocked", "warned" or nothing."""
    output = world.hook("PreToolUse", tool_name=tool, tool_input=given, **options)
    if output.get("hookSpecificOutput", {}).get("permissionDecision") == "deny":
        return "blocked"
    return "warned" if "goes against" in context_of(output) else ""


def on_command(world, command, **options):
    return effect(world, "Bash", {"command": command}, **options)


def on_edit(world, text, path="src/a.py", **options):
    return effect(world, "Write", {"file_path": path, "content": text}, **options)


def lose_the_cache(world):
    shutil.rmtree(world.state / "index")


def file_of(world, note_id, **options):
    return Path(world.cli("show", note_id, "--json", **options).json["path"])
