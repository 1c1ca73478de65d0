"""Whatever text our parsers get, they give a result or a message: never another exception."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import sources
from lingxi_hooks.hosts import prompts, read_event
from lingxi_hooks.memory import notefile, patterns, taskfile
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.matching import pieces
from lingxi_hooks.place import Place
from lingxi_hooks.secrets import scrub


def texts(*tokens):
    return st.lists(st.sampled_from([*tokens, "\n", " "]) | st.text(max_size=3), max_size=20).map(
        "".join
    )


MARKDOWN = texts(
    "---\n",
    "# ",
    "## Goal\n",
    "- ",
    "  - ",
    "1. ",
    "```",
    "Never x y",
    ":",
    "globs: ",
    "[",
    "Confidence: ",
    "0.9",
    "# One-liner\n",
)
YAML = texts(
    "id",
    "paths",
    "check",
    "updated_at",
    "always",
    ": ",
    "- ",
    "[",
    "{",
    "&a ",
    "*a",
    "!!set ",
    "!!int ",
    "<<",
    "2026-13-01",
    "? ",
    '"',
)


@given(YAML)
def test_front_matter(front):
    with suppress(LingxiError):
        assert notefile.parse(f"---\n{front}\n---\n# One-liner\nA rule.").one_liner


@given(MARKDOWN, st.sampled_from(["CLAUDE.md", "taste.md", "rules/a.mdc", "a.jsonl"]))
def test_rule_files_and_tasks(text, name):
    with TemporaryDirectory() as folder, suppress(LingxiError):
        (path := Path(folder, name)).parent.mkdir(exist_ok=True)
        path.write_text(text)
        assert taskfile.render(taskfile.read(path), text).endswith("\n")
        assert all(
            isinstance(entry.note.one_liner, str)
            for entry in sources.read(Place(folder), [path]).found
        )


@given(texts("*", "**", "/", "[", "]", "{a,b}", "{", "!", "\\", "[id]", "?", "-", "a"))
def test_globs(glob):
    with suppress(LingxiError):
        assert all("/" not in literal for literal, _, _ in compile_globs([glob]))


@given(
    texts(
        "(",
        ")",
        "(?:",
        "(?>",
        "(?<=",
        "(?(1)",
        "*",
        "+",
        "?",
        "|",
        "[^a]",
        "[a-",
        "]",
        r"\1",
        r"\d",
        "{2,}",
        "a",
        "(?i)",
    )
)
def test_patterns(pattern):
    with suppress(LingxiError):
        assert patterns.required_literals(pattern)


@given(
    texts(
        "*** Begin Patch",
        "*** Add File: ",
        "*** Update File: ",
        "*** Move to: ",
        "+",
        "-",
        "'",
        '"',
        "&&",
        "\\",
        "A=b",
    )
)
def test_patches_and_commands(text):
    for tool in ("apply_patch", "Bash"):
        payload = {"tool_name": tool, "tool_input": {"command": text}}
        action = read_event(payload, ["codex"]).action()
        assert len(action.files("/")) <= len(text)
        assert all(pieces("command", action.command))


@given(
    texts(
        '<pasted_content id="1">',
        '</pasted_content id="1">',
        "<system-reminder>",
        "/",
        "$",
        "waive ",
        "MEM-1",
        "token=",
        "://a:b@host ",
    )
)
def test_prompts(text):
    assert '<pasted_content id="1">' not in prompts.typed(text)
    assert prompts.command(text)[1] in text
    assert all(name in text for name in prompts.waived(text))
    assert "://a:b@host " not in scrub(text)
