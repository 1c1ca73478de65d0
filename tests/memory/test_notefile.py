from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.notefile import parse, render
from lingxi_hooks.text import one_line

CLEAN = """---
id: MEM-7K2QX9
title: Money is integer cents
confidence: 0.95
always: true
when_to_load:
  - Adding a monetary value
paths:
  - "billing/**"
---

# One-liner

Store amounts as integer cents.

# Decision / Preference

Rounding drift once broke reconciliation.

# Evidence

- "no floats for money"

# Example requests

- add a discount field
- the total is off
"""

VARIANTS = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "deeper headings": CLEAN.replace("# ", "### "),
    "upper case": CLEAN.replace("One-liner", "ONE LINER:")
    .replace("Evidence", "evidence")
    .replace("title", "Title"),
    "scalars": CLEAN.replace(":\n  - ", ": "),
    "no-break spaces": CLEAN.replace("# ", "#\xa0").replace("\n- ", "\n-\xa0"),
    "tabs": CLEAN.replace("  - ", "\t- "),
    "blank lines first": "\n\n" + CLEAN.rstrip(),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "other bullets": CLEAN.replace("\n- ", "\n* "),
    "wrapped": CLEAN.replace("as integer", "as\ninteger").replace("a discount", "a\n  discount"),
    "curly quotes": CLEAN.replace('"no floats for money"', "“no floats for money”"),
    "spoken values": CLEAN.replace("0.95", "95%").replace("true", "Yes"),
    "underlined heading": CLEAN.replace("# One-liner", "One-liner\n========="),
    "title heading": CLEAN.replace("# ", "## ").replace("## One", "# Money\n\n## One"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_note_as_people_save_it_reads_as_a_clean_one(world, variant):
    world.file(".lingxi/memory/project/a.md", CLEAN)
    clean = world.notes()
    world.file(".lingxi/memory/project/a.md", VARIANTS[variant])

    assert clean[0]["examples"] == ["add a discount field", "the total is off"]
    assert world.notes() == clean


@pytest.mark.parametrize(
    "text",
    [
        "Use uv.",
        "# Use uv.",
        "# Tools\n\nUse uv.\n\nIt is faster.",
        "- Use uv.",
        "<!-- x -->\nUse uv.",
    ],
)
def test_one_sentence_is_a_note(text):
    assert parse(text).one_liner == "Use uv."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD\nUse uv.\n=======\nUse pip.\n>>>>>>> side\n", "conflict"),
        ("---\npaths: **/*.py\n---\nUse uv.", "line 2"),
        ("---\nid: MEM-1\nUse uv.", "closing"),
        ("---\nconfidence: 85\n---\nUse uv.", "confidence"),
        ("---\nid: ../../x\n---\nUse uv.", "`id`"),
        ("---\nstatus: maybe\n---\nUse uv.", "status"),
        ("", "no rule"),
        ("Use uv.".encode("utf-16"), "UTF-8"),
        ("x" * 300_000, "limit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_malformed_note_is_named_and_the_others_work(world, content, cause):
    world.file(".lingxi/memory/project/bad.md", content)
    world.note("MEM-1", "Store money as integer cents.")

    assert "integer cents" in world.brief("store money as cents")
    (problem,) = [line for line in world.cli("doctor", code=1).out.splitlines() if "bad.md" in line]
    assert cause in problem


def test_unknown_keys_sections_and_comments_survive_a_rewrite():
    original = (
        CLEAN.replace("title:", "owner: billing  # ask first\ntitle:")
        + "\n# Links\n\n```\n# Evidence\n```\n"
    )

    text = render(replace(parse(original), status="archived", evidence=["again"]), original)

    assert "owner: billing  # ask first" in text
    assert "# Links\n\n```\n# Evidence\n```" in text
    assert (parse(text).status, parse(text).evidence) == ("archived", ["again"])


def test_defaults_are_left_out():
    assert render(Note("Use uv.", id="MEM-1")) == "---\nid: MEM-1\n---\n\n# One-liner\n\nUse uv.\n"


PIECES = [
    "#",
    "# Evidence",
    "---",
    "- ",
    "```",
    "<!--",
    "-->",
    '"',
    "\\",
    ": ",
    "*",
    "1. ",
    "yes",
    "钱",
    " ",
    "\n",
    ">",
    "=",
]
prose = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), min_size=1, max_size=8).map("".join)
lines = prose.map(one_line).filter(bool)


@given(
    lines,
    lines,
    st.lists(lines, max_size=3),
    st.lists(lines, max_size=3),
    st.lists(lines, max_size=3),
)
def test_any_text_survives_a_round_trip(rule, title, decision, evidence, examples):
    note = Note(
        rule,
        id="MEM-1",
        title=title,
        decision="\n".join(decision),
        evidence=evidence,
        examples=examples,
    )
    note.when_to_load = examples
    assert parse(render(note)) == note


@given(st.lists(prose | st.sampled_from(CLEAN.splitlines()), max_size=25).map("\n".join))
def test_any_file_is_a_note_or_a_named_fault(text):
    try:
        note = parse(text)
    except LingxiError:
        return
    assert parse(render(replace(note, status="archived"), text)) == replace(note, status="archived")
