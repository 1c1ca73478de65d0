"""A note's triggers: patterns for the acts at which its rule matters."""

import fnmatch
import re

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.check import Check
from lingxi_hooks.memory.matching import matches, pieces
from lingxi_hooks.memory.patterns import required_literals

KINDS = ("command", "tool", "added", "error")
MOST_OF_A_KIND = 10
_TOOL_GLOB = re.compile(r"[\w.*?\[\]!-]{1,200}")


def compile_trigger(kind: str, pattern: str) -> Check:
    """Raises if it is invalid or slow, or would fire on everything."""
    if kind not in KINDS:
        raise LingxiError(f"`{kind}` is none of {', '.join(KINDS)}")
    if kind != "tool":
        return Check(f"on_{kind}", pattern, "remind", required_literals(pattern))
    if not _TOOL_GLOB.fullmatch(pattern) or not pattern.strip("*?"):
        raise LingxiError("`tool` takes a glob on a tool's name, such as `mcp__linear__*`")
    from lingxi_hooks.hosts.registration import sees_tool

    if not sees_tool(pattern):
        raise LingxiError(f"no hook sees a tool `{pattern}`; an MCP tool is `mcp__server__name`")
    # Some hosts write a server's hyphens as underscores.
    regex = fnmatch.translate(re.sub(r"-(?![^[]*\])", "[-_]", pattern))
    return Check("on_tool", f"^{regex}", "remind", [""])


def compile_triggers(triggers: dict[str, list[str]]) -> tuple[list[Check], list[str]]:
    """Those that can be used, and what is wrong with each of the others."""
    compiled, faults = [], []
    for kind, patterns in triggers.items():
        if len(patterns) > MOST_OF_A_KIND:
            faults.append(f"`{kind}` takes at most {MOST_OF_A_KIND} patterns")
        for pattern in patterns[:MOST_OF_A_KIND]:
            try:
                compiled.append(compile_trigger(kind, pattern))
            except LingxiError as error:
                faults.append(f"`{kind}`: {error}" if kind in KINDS else str(error))
    return compiled, faults


def joint_triggers(known: dict[str, list[str]], new: dict[str, list[str]]) -> dict[str, list[str]]:
    joint = {kind: known.get(kind, []) + new.get(kind, []) for kind in known | new}
    return {kind: list(dict.fromkeys(some)) for kind, some in joint.items()}


def fires(kind: str, pattern: str, example: str) -> bool:
    """Whether the trigger is valid, and this command, tool, line or output would set it off."""
    texts = pieces("command" if kind == "command" else "edit", example)
    try:
        return bool(matches(compile_trigger(kind, pattern).pattern, texts, [""], 1))
    except (LingxiError, TimeoutError):
        return False
