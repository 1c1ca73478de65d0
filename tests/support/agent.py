"""An agent's conversation, as the hooks see it."""

import itertools

from tests.support.world import context_of

_calls = itertools.count()


def denial_of(output):
    return output.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


class Agent:
    def __init__(self, world, session="s1", **options):
        self.world = world
        self.options = {"session": session, **options}

    def start(self, source="startup"):
        return context_of(self.world.hook("SessionStart", source=source, **self.options))

    def hears(self, prompt="go on"):
        return self.world.brief(prompt, **self.options)

    def waits(self, turns):
        for _ in range(turns):
            self.hears()

    def tries(self, tool, given):
        """The whole output of the hook before the call."""
        return self._tool("PreToolUse", tool, given)

    def is_held(self, command):
        """The reason, if the command does not run."""
        return denial_of(self.tries("Bash", {"command": command}))

    def ran(self, command):
        return context_of(self._tool("PostToolUse", "Bash", {"command": command}))

    def failed(self, command, output=""):
        error = f"Exit code 1\n{output}"
        return context_of(
            self._tool("PostToolUseFailure", "Bash", {"command": command}, error=error)
        )

    def reads(self, path):
        return context_of(self.tries("Read", {"file_path": path}))

    def writes(self, path, content="x = 1\n"):
        given = {"file_path": path, "content": content}
        told = context_of(self.tries("Write", given))
        self._tool("PostToolUse", "Write", given)
        return told

    def stops(self, *, again=False):
        return self.world.hook("Stop", stop_hook_active=again, **self.options).get("reason", "")

    def _tool(self, event, tool, given, **fields):
        fields |= {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{next(_calls)}"}
        return self.world.hook(event, **fields, **self.options)
