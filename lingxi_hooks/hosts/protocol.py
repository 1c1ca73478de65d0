"""What a host is, and what its events are. A host's package subclasses both.

The hook imports this on every event, so these are plain classes and not `typing.Protocol`s.
"""

from __future__ import annotations

import os

from lingxi_hooks.place import Place, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from lingxi_hooks.hosts.actions import Action
    from lingxi_hooks.hosts.allowance import Allowance
    from lingxi_hooks.hosts.conversation import Conversation
    from lingxi_hooks.hosts.reader import Reader
    from lingxi_hooks.hosts.registration import Registration

_IDENTIFYING_KEYS = (
    "hook_event_name",
    "source",
    "prompt_id",
    "turn_id",
    "tool_use_id",
    "agent_id",
    "prompt",
)


class Event:
    """A hook's input and its replies, in the form that hosts have in common.

    A host overrides what it spells differently, and gives `name` in this spelling.
    """

    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        self.host = host
        self.payload = payload
        self.name = self.text("hook_event_name")
        self.session = self.text("session_id")
        self.transcript = self.text("transcript_path")
        self.cwd = self.text("cwd") or "."
        self.agent = self.text("agent_id")
        self.agent_type = self.text("agent_type")
        self.source = self.text("source")
        """Why a conversation starts: startup, resume, fork, clear or compact."""
        self.prompt = self.text("prompt")
        self.turn_id = self.text("prompt_id") or self.text("turn_id")
        """A prompt that the user types while the agent works has that of the running turn."""
        self.tool = self.text("tool_name")
        tool_input = payload.get("tool_input")
        self.tool_input: dict[str, Any] = tool_input if isinstance(tool_input, dict) else {}
        self.was_continued = bool(payload.get("stop_hook_active"))
        """A hook has already sent the agent back to work in this turn."""

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    @property
    def is_internal(self) -> bool:
        """Fired by the host's own background work, not by a conversation of the user's."""
        return False

    @property
    def attended(self) -> bool:
        """False where the host says that nobody will read a message."""
        return True

    @property
    def fingerprint(self) -> str:
        """The same for every hook that this one event fires."""
        return digest("".join(self.text(key)[:2000] for key in _IDENTIFYING_KEYS))

    def action(self) -> Action:
        """What the tool call does. These tools are common, and a host adds its own."""
        from lingxi_hooks.hosts import actions

        command = str(self.tool_input.get("command", ""))
        if self.tool == "Bash":
            return actions.shell_action(self.cwd, command)
        if self.tool == "apply_patch":
            return actions.Action(self.cwd, edits=actions.patch_edits(command))
        if self.tool in ("Read", *actions.EDIT_TOOLS):
            return actions.file_action(self.cwd, self.tool, self.tool_input)
        return actions.Action(self.cwd)

    @property
    def failure(self) -> str | None:
        """The output of a finished shell command that the host says has failed. It may be empty."""
        if self.name != "PostToolUseFailure" or self.tool != "Bash":
            return None
        error = self.text("error")
        return error.partition("\n")[2] if error.startswith("Exit code ") else error

    def answers(self) -> list[str]:
        """The user's answers to the agent's questions, if this event brings any."""
        return []

    def reply(self, context: str = "", message: str = "") -> dict[str, Any]:
        """Context for the model, and a message for the user."""
        # No other field may be added: Codex would discard the whole output.
        output: dict[str, Any] = {}
        if message:
            output["systemMessage"] = message
        if context:
            output["hookSpecificOutput"] = {
                "hookEventName": self.name,
                "additionalContext": context,
            }
        return output

    def denial(self, reason: str) -> dict[str, Any]:
        """The reply that keeps a tool from running."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.name, **decision}}

    def continuation(self, reason: str) -> dict[str, Any]:
        """The reply that sends an agent back to work when it wants to finish."""
        return {"decision": "block", "reason": reason}


class Host:
    name: str
    """That of its package, of its `--host` choice, and of its agent as a recipient."""
    title: str
    """What its makers call it."""
    event_type: type[Event]
    is_usual = True
    """A plain `lingxi install` registers with it."""
    skill_prefix = "/"
    """What the user types before a skill's name."""

    takes_context_before_a_tool = True
    """If not, warnings and reminders come with the tool's result."""
    takes_a_second_look = True
    """It can run that hook beside the turn, which therefore does not wait for a model."""
    takes_lists_from_mcp = True
    """If not, it rejects a result whose text is a JSON list, unless an object comes with it."""

    schedules_prompts = False
    """Its agent or hooks can have a prompt submitted, which ours cannot tell from a typed one."""

    agent_variables: tuple[str, ...]
    """Any of these in the environment shows that its agent ran the command."""
    session_variables = ""
    """A pattern for further variables that tie a process to one of its conversations."""
    conversation_keys: tuple[str, ...] = ()
    """The keys in an MCP call's `_meta` under which it names the conversation."""
    backend = ""
    """The program, and the module in `llm`, that learns from its conversations by default."""
    endpoint_variables: tuple[str, ...] = ()
    """Those that decide who answers its requests."""

    instruction_files: tuple[str, ...]
    """What it loads from each folder between the root and its own. The usual one comes first."""
    private_instruction_files: tuple[str, ...] = ()
    """Those of them that are not the team's to read."""
    rules_folder = ""
    """A folder under the root, whose Markdown files hold instructions too."""

    def instructions(self, place: Place, cwd: str) -> list[str]:
        """The repository's texts that it is sure to load when it starts in `cwd`."""
        texts: list[str] = self._module("instructions").texts(place, cwd)
        return texts

    def is_present(self) -> bool:
        """Whether it is on this machine, as a program of its name or by its settings."""
        import shutil

        return bool(shutil.which(self.name)) or os.path.isdir(self.user_folder())

    def allowance(self, place: Place, name: str, tracked: list[str]) -> Allowance | None:
        """Its limit on the file of this name from the root, as the `tracked` files have it."""
        return None

    def memory_folder(self, place: Place) -> str:
        """Where it keeps an auto memory of the repository that can be imported, if anywhere."""
        return ""

    def was_scheduled(self, transcript: str, turn_id: str) -> bool | None:
        """Whether such a prompt opened the turn. None while the transcript does not tell."""
        return False

    def user_folder(self) -> str:
        """Where it keeps the user's own settings and instructions."""
        raise NotImplementedError

    def endpoint_among(self, variables: Mapping[str, object]) -> dict[str, str]:
        """An endpoint is the settings by which it differs from the maker's own."""
        values = {name: str(variables.get(name, "")) for name in self.endpoint_variables}
        endpoint = {name: value for name, value in values.items() if value not in ("", "0")}
        if not endpoint:
            return {}
        from lingxi_hooks.redact import redact

        return {name: redact(value).rstrip("/") for name, value in endpoint.items()}

    def endpoint_in_hook(self, place: Place, cwd: str) -> dict[str, str]:
        """What a hook keeps of it, since variables and settings may have changed by its reading."""
        return self.endpoint_among(os.environ)

    def endpoint_from_here(self) -> dict[str, str]:
        """The one that its client would use, if we started it outside any repository."""
        variables = self.endpoint_among(os.environ)
        if self.backend:
            variables = self._module("endpoints").reached(variables)
        return variables

    def endpoint_of(
        self, conversation: Conversation, variables: dict[str, str], *, was_seen: bool
    ) -> dict[str, str]:
        """The one that held a conversation, given the variables that its hook saw, or a guess."""
        if self.backend:
            variables = self._module("endpoints").held(variables, conversation, was_seen)
        return variables

    def reader(self) -> Reader:
        """A new reader of its transcripts."""
        reader: Reader = self._module("transcripts").READER(self.name)
        return reader

    def registration(self, place: Place, *, user: bool = False) -> Registration:
        """Its settings in the repository or, with `user`, in the user's home."""
        registration_type: type[Registration] = self._module("registration").REGISTRATION
        return registration_type(self.name, place, user=user)

    def registrations(self, place: Place) -> list[Registration]:
        """All whose hooks may run here: this checkout's, the main checkout's and the user's."""
        found = [self.registration(place)]
        if place.linked and found[0].uses_the_main_checkouts_hooks():
            found.append(self.registration(Place(place.main_root)))
        return [*found, self.registration(place, user=True)]

    def is_registered(self, place: Place) -> bool:
        """By any of those, or by the plugin."""
        is_installed = any(each.is_installed() for each in self.registrations(place))
        return is_installed or bool(self.registration(place).plugin())

    def _module(self, name: str) -> Any:
        """A module of its package that is too slow to import for every event."""
        return __import__(f"{__package__}.{self.name}.{name}", fromlist=[name])
