"""Which programs a shell command runs, and the spellings of it that a pattern is tried on.

This reads what an agent would write in good faith. It expands no variable, alias or function.
"""

from __future__ import annotations

import re
import sys
import time
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tree_sitter import Node

LONGEST = 200_000
"""Characters. A longer text is only split at its separators, as is one that exceeds `_SECONDS`."""
_SECONDS = 0.25
_ROUGH_CHARACTERS = 20_000
_DEEPEST = 8
_MOST_PIPES = 1000
_CHUNK_BYTES = 1024

# Each wrapper's options that take a value: the short ones, and the long ones.
_WRAPPERS = {
    "sudo": ("CDghpRrTtUu", "chdir chroot close-from group host prompt role type user"),
    "doas": ("Cu", ""),
    "env": ("Cu", "chdir unset"),
    "time": ("fo", "format output"),
    "timeout": ("ks", "kill-after signal"),
    "gtimeout": ("ks", "kill-after signal"),
    "nice": ("n", "adjustment"),
    "ionice": ("cn", "class classdata"),
    "stdbuf": ("eio", "error input output"),
    "exec": ("a", ""),
    "xargs": ("adEIJLnPs", "arg-file delimiter max-args max-chars max-procs"),
    "caffeinate": ("tw", ""),
    **dict.fromkeys(("nohup", "setsid", "command", "builtin"), ("", "")),
}
# Programs whose own options may stand before the subcommand.
_SUBCOMMANDS = {
    "git": ("Cc", "config-env git-dir namespace work-tree"),
    "docker": ("cHl", "config context host log-level"),
    "kubectl": ("ns", "cluster context kubeconfig namespace server user"),
}
_SEPARATORS = frozenset(" \t\n;&|<>")
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash")
_TAKE_PROSE = ("cat", "tee", "git", "gh", "glab")
"""What these are fed is a file's text or a message, which nothing carries out."""
# The grammar takes these for words after `time`, and in text that it cannot parse.
_KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done")
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_UNSPOKEN = ("comment", "heredoc_body", "heredoc_end")


class Command:
    def __init__(self, words: list[str], texts: list[str]) -> None:
        self.words = words
        """Unquoted, from the program on, which has lost its directory."""
        self.texts = texts
        """The spellings that a pattern is tried on."""

    def __repr__(self) -> str:
        return f"Command({self.words!r}, {self.texts!r})"


def simple_commands(text: str) -> list[Command]:
    """In order of execution. A shell or `eval` comes before the commands that it is given."""
    return _read(text).commands


def pieces(text: str) -> list[str]:
    """All that a pattern is tried on: the whole and its pipelines, then each simple command."""
    found = _read(text)
    texts = [text for command in found.commands for text in command.texts]
    return [piece for piece in dict.fromkeys(found.compounds + texts) if piece]


class _Found:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.compounds: list[str] = []
        self.deadline = time.process_time() + _SECONDS

    def mind_the_time(self) -> None:
        if time.process_time() > self.deadline:
            raise TimeoutError


def _read(text: str) -> _Found:
    text = text.replace("\0", " ")
    if len(text) <= LONGEST and not _has_endless_pipeline(text):
        try:
            _Script(text, found := _Found(), 0).read()
            return found
        except (TimeoutError, RecursionError, ImportError):
            pass
    if len(text) > 2 * _ROUGH_CHARACTERS:
        text = f"{text[:_ROUGH_CHARACTERS]}\n{text[-_ROUGH_CHARACTERS:]}"
    found = _Found()
    found.compounds = [line.strip() for line in _rough_lines(text)]
    found.commands = _rough_commands(text)
    return found


def _has_endless_pipeline(text: str) -> bool:
    """The grammar takes quadratic time to give up on one, and cannot be interrupted in that."""
    lines = text.replace("\\\n", "").replace("|\n", "|").split("\n")
    return any(line.count("|") > _MOST_PIPES for line in lines)


def _binding(package: str) -> Any:
    """A package's compiled module, loaded alone: its `__init__` costs twenty times as much."""
    name = f"{package}._binding"
    if name not in sys.modules:
        parent = PathFinder.find_spec(package)
        spec = parent and PathFinder.find_spec(name, parent.submodule_search_locations)
        if not (spec and spec.loader and (module := spec.loader.create_module(spec))):
            return __import__(package)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]


def _easier(source: bytes) -> bytes:
    """A text of the same shape without what the grammar misreads. Only its offsets are used."""
    if b"\n\\" in source:  # it joins a line such as `\rm x` to the one before
        source = re.sub(rb"(?<=\n)\\(?=\w)", b"_", source)
    if b"<<" in source:  # it knows no `;` on the line that opens a heredoc
        opening = rb"""(?<!<)(<<-? ?['"]?[A-Za-z_]\w{0,80}['"]?[^;\n'"()]{0,200}); (?= *\w)"""
        source = re.sub(opening, rb"\1 |", source)
    source = source.replace(b" ``", b" __")  # it joins that to the word before
    # Letters stand in for the rest of Unicode, so that no chunk ends inside a character.
    return source.translate(bytes(range(128)) + b"ABCDEFGHIJKLMNOP" * 8) + b"\n"


def _parse(source: bytes, found: _Found) -> Node:
    core = _binding("tree_sitter")
    parser = core.Parser(core.Language(_binding("tree_sitter_bash").language()))
    source = _easier(source)

    def chunk(offset: int, _: object) -> bytes:
        is_late = time.process_time() > found.deadline
        return b"" if is_late else source[offset : offset + _CHUNK_BYTES]

    root: Node = parser.parse(chunk).root_node
    found.mind_the_time()
    return root


def _inside_out(root: Node) -> list[Node]:
    """Children before their parent. It is a loop because each `&&` nests one level deeper."""
    nodes, waiting = [], [root]
    while waiting:
        nodes.append(node := waiting.pop())
        if node.type not in _UNSPOKEN:
            waiting += node.named_children
    return nodes[::-1]


class _Script:
    """One parsed text. What it runs is added to `found`."""

    def __init__(self, text: str, found: _Found, depth: int) -> None:
        self.found = found
        self.depth = depth
        self.source = text.encode(errors="replace")
        self.nodes = _inside_out(_parse(self.source, found))
        self.spoken = bytearray(self.source + b"\n")
        """The source, with NUL in place of comments and heredoc bodies."""
        self.redirects: dict[int, list[Node]] = {}
        self.piped = ""
        """What the last command prints, if that can be seen."""
        for node in self.nodes:
            if node.type in _UNSPOKEN:
                self.spoken[node.start_byte : node.end_byte] = bytes(
                    node.end_byte - node.start_byte
                )
            elif node.type == "redirected_statement":
                # The grammar gives a whole list the redirections of its last command.
                body, *redirects = node.named_children
                owner = _last(body, ("list", "pipeline", "negated_command"))
                self.redirects.setdefault(owner.id, []).extend(redirects)

    def read(self) -> None:
        self.found.compounds.append(self._text(0, len(self.source)))
        for node in self.nodes:
            self.found.mind_the_time()
            if node.type in _COMMANDS:
                self._command(node)
            elif node.type in ("pipeline", "redirected_statement", "variable_assignment"):
                start = _last(node.children[0], ("list",)).start_byte
                self.found.compounds.append(self._text(start, node.end_byte))
            elif node.type == "heredoc_body":
                for child in node.named_children:
                    if child.type == "command_substitution":
                        self._run(self._raw(child)[2:-1])
            elif node.type == "ERROR":
                self._salvage(node)

    def _text(self, start: int, end: int) -> str:
        spoken = self.spoken[start:end].replace(b"\\\n", b"").replace(b"\0", b"")
        return spoken.decode(errors="replace").strip()

    def _raw(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _run(self, script: str) -> None:
        if script and self.depth < _DEEPEST:
            _Script(script, self.found, self.depth + 1).read()

    def _salvage(self, error: Node) -> None:
        """Split the text that the grammar made no command of."""
        start = error.start_byte
        for child in error.named_children:
            if child.type in (*_COMMANDS, "list", "pipeline", "redirected_statement", "ERROR"):
                self.found.commands += _rough_commands(self._text(start, child.start_byte))
                start = child.end_byte
        self.found.commands += _rough_commands(self._text(start, error.end_byte))

    def _command(self, node: Node) -> None:
        arguments, stdin, end = self._parts(node)
        # After a long pipeline, the grammar can take the next lines for further arguments.
        for at in range(1, len(arguments)):
            before, after = arguments[at - 1].end_byte, arguments[at].start_byte
            if b"\n" in self.source[before:after].replace(b"\\\n", b""):
                self._add(node, arguments[:at], "", before)
                self._run(f"{self.source[after:end].decode(errors='replace')}\n{stdin}")
                return
        self._add(node, arguments, stdin, end)

    def _add(self, node: Node, arguments: list[Node], stdin: str, end: int) -> None:
        spans: list[tuple[int, int]] = []
        words: list[str] = []
        for argument in arguments:
            start = argument.start_byte
            if spans and self.source[spans[-1][1] : start] in (b"", b"\\\n"):
                start = spans.pop()[0]
                words[-1] += self._value(argument)
            else:
                words.append(self._value(argument))
            spans.append((start, argument.end_byte))
        starts = _programs(words)
        if not starts:
            return
        written = [self._text(spans[at][0], end) for at in reversed(starts)]
        command = _spelled(words, starts, [*written, self._text(node.start_byte, end)])
        self.found.commands.append(command)
        before = self._text(max(node.start_byte - 200, 0), node.start_byte)
        if not stdin and before.endswith("|") and not before.endswith("||"):
            stdin = self.piped
        self._run(_script(command.words, stdin))
        if stdin and command.words[0] not in (*_SHELLS, *_TAKE_PROSE):  # such as SQL for psql
            self.found.compounds.append(f"{command.texts[0]}\n{stdin}")
        printed = {"cat": stdin, "tee": stdin, "echo": " ".join(command.words[1:])}
        self.piped = printed.get(command.words[0], "")

    def _parts(self, command: Node) -> tuple[list[Node], str, int]:
        """The command's words, the text that it is fed, and where its redirections end."""
        words, stdin, end = [], "", command.end_byte
        waiting = [*command.children, *self.redirects.get(command.id, [])][::-1]
        while waiting:
            node = waiting.pop()
            if node.type == "heredoc_redirect":
                own = ("heredoc_start", "heredoc_body")
                own_nodes = [child for child in node.children if child.type in own]
                for field in ("argument", "redirect"):
                    own_nodes += node.children_by_field_name(field)
                waiting += sorted(own_nodes, key=lambda child: -child.start_byte)
                continue
            if node.type == "heredoc_body":
                stdin = self._raw(node)
                continue
            if node.type == "herestring_redirect":
                stdin = self._value(node.children[-1])
            elif node.type == "file_redirect":
                words += node.children_by_field_name("destination")[1:]
            elif node.type not in ("heredoc_start", "comment") and node.end_byte > node.start_byte:
                words.append(node)
            end = max(end, node.end_byte)
        return words, stdin, end

    def _value(self, node: Node) -> str:
        """A word without its quotes. Expansions stay as they are written."""
        is_compound = node.type in ("command_name", "concatenation", "variable_assignment")
        if is_compound and not node.has_error:
            return "".join(map(self._value, node.children))
        text = self._text(node.start_byte, node.end_byte)
        if node.has_error:
            return text.strip("'\"")
        if node.type == "raw_string":
            return self._raw(node)[1:-1]
        if node.type == "ansi_c_string":
            return _unescaped(text[2:-1], "\\'\"nt")
        if node.type == "string":
            return _unescaped(text[1:-1], '\\"$`')
        if node.type == "word" and "\\" in text:
            return re.sub(r"\\(.)", r"\1", self._raw(node))
        return text


def _last(node: Node, kinds: tuple[str, ...]) -> Node:
    while node.type in kinds:
        node = node.children[-1]
    return node


def _unescaped(text: str, escapes: str) -> str:
    if "\\" not in text:
        return text
    meanings = {f"\\{each}": {"n": "\n", "t": "\t"}.get(each, each) for each in escapes}
    return re.sub(r"\\.", lambda match: meanings.get(match[0], match[0]), text)


def _name(program: str) -> str:
    return program.rpartition("/")[2] or program


def _programs(words: list[str]) -> list[int]:
    """Where each wrapper stands, and last the program that they run."""
    starts: list[int] = []
    at = 0
    while at < len(words) and len(starts) < _DEEPEST:
        variable, equals, _ = words[at].partition("=")
        if words[at] in _KEYWORDS or (equals and variable.removesuffix("+").isidentifier()):
            at += 1
            continue
        starts.append(at)
        name = _name(words[at])
        only_looks_up = name == "command" and words[at + 1 : at + 2] in (["-v"], ["-V"])
        if name not in _WRAPPERS or only_looks_up:
            break
        at = _after_options(words, at + 1, *_WRAPPERS[name])
        if name.endswith("timeout"):
            at += 1
    return starts


def _after_options(words: list[str], at: int, short: str, long: str) -> int:
    while at < len(words) and words[at].startswith("-"):
        option = words[at]
        if option == "--":
            return at + 1
        if option.startswith("--"):
            takes_next = option[2:] in long.split()
        else:
            # In `-Eu root` the value is the next word; in `-uroot` it is attached.
            takes_next = option[-1] in short and not any(each in short for each in option[1:-1])
        at += 2 if takes_next else 1
    return at


def _spelled(words: list[str], starts: list[int], written: list[str]) -> Command:
    plain = [[_name(words[at]), *words[at + 1 :]] for at in reversed(starts)]
    own = plain[0]
    if own[0] in _SUBCOMMANDS:
        plain.append([own[0], *own[_after_options(own, 1, *_SUBCOMMANDS[own[0]]) :]])
    joined = [" ".join(map(_as_one_word, each)) for each in plain]
    return Command(own, list(dict.fromkeys(written + joined)))


def _as_one_word(word: str) -> str:
    """Quoted only where it must be, so that a commit message does not read as options."""
    if word and _SEPARATORS.isdisjoint(word):
        return word
    if '"' in word and "'" not in word:
        return f"'{word}'"
    return '"' + word.replace('"', '\\"') + '"'


def _script(words: list[str], stdin: str) -> str:
    """The commands that a shell or `eval` is given."""
    if words[0] == "eval":
        return " ".join(words[1:])
    if words[0] not in _SHELLS:
        return ""
    at = _after_options(words, 1, "oO", "init-file rcfile")
    flags = "".join(word for word in words[1:at] if word[:1] == "-" and word[:2] != "--")
    if "c" in flags:
        return "".join(words[at : at + 1])
    return stdin if at >= len(words) or "s" in flags else ""


def _rough_lines(text: str) -> list[str]:
    """The lines, less what looks like a comment or a heredoc's body."""
    lines, delimiter = [], ""
    for line in text.replace("\\\n", "").split("\n"):
        if delimiter:
            delimiter = "" if line.strip() == delimiter else delimiter
            continue
        lines.append(line := re.sub(r"(?:^|\s)#.*", "", line))
        if heredoc := re.search(r"""(?<!<)<<-? ?['"\\]?([A-Za-z_]\w*)""", line):
            delimiter = heredoc[1]
    return lines


def _rough_commands(text: str) -> list[Command]:
    """Without the grammar: each stretch between separators is a command."""
    commands = []
    for line in _rough_lines(text):
        for part in re.split(r"[;&|()`]", line):
            words = [word.strip("'\"") for word in part.split()]
            if starts := _programs(words):
                commands.append(_spelled(words, starts, [part.strip()]))
    return commands
