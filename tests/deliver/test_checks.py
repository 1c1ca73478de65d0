import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.patterns import required_literals
from tests.support.teacher import MONEY
from tests.support.world import context_of

CASES = Path(__file__).with_name("checks.jsonl")
"""Model-written and model-labelled."""
FLOAT = {"forbid": r"\bfloat\(", "mode": "block"}


def act(world, tool, given, event="PreToolUse", **options):
    return world.hook(event, tool_name=tool, tool_input=given, **options)


def denial(output):
    return output.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def write(world, text, path="billing/a.py", **options):
    return act(world, "Write", {"file_path": path, "content": text}, **options)


def forms(world, action):
    """One action as each tool of each host would send it."""
    if "command" in action:
        return [("Bash", action)]
    path, before, after = action["path"], action["before"], action["after"]
    world.file(path, before)
    lines = [f"-{line}" for line in before.splitlines()] + [
        f"+{line}" for line in after.splitlines()
    ]
    patch = "\n".join(
        [
            "*** Begin Patch",
            "*** Add File: other.txt",
            "+x",
            f"*** Update File: {path}",
            "@@",
            *lines,
        ]
    )
    return [
        ("Write", {"file_path": path, "content": after}),
        ("Edit", {"file_path": path, "old_string": before, "new_string": after}),
        ("apply_patch", {"command": patch + "\n*** End Patch"}),
    ]


def test_realistic_checks_catch_every_violation_and_block_nothing_innocent(world):
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    for number, case in enumerate(cases):
        check = {"target": case["target"], "forbid": case["forbid"], "mode": "block"}
        world.note(f"MEM-{number}", case["rule"], paths=case["paths"], check=check)

    verdicts = {"violating": [], "innocent": []}
    for number, case in enumerate(cases):
        for kind, found in verdicts.items():
            for action in case[kind]:
                reasons = [denial(act(world, *form)) for form in forms(world, action)]
                right = (
                    all(f"(MEM-{number})" in reason for reason in reasons)
                    if kind == "violating"
                    else not any(reasons)
                )
                found.append(None if right else action)

    assert len(cases) >= 20
    assert verdicts == {kind: [None] * max(len(found), 100) for kind, found in verdicts.items()}


def test_a_denial_gives_the_rule_its_reason_and_its_id_and_is_counted(world):
    (note,) = world.write(MONEY.payload(check=FLOAT, rationale="Drift broke the books."))

    reason = denial(write(world, "x = float(y)"))

    assert all(
        part in reason
        for part in (MONEY.rule, "Drift broke the books.", note["id"], "billing/a.py")
    )
    assert world.cli("show", note["id"], "--json").json["usage"]["guard_hits"] == 1


def test_a_warning_only_tells(world):
    world.cli("remember", "Use uv", "--forbid-command", "^pip install")
    output = act(world, "Bash", {"command": "cd x && PIP_X=1 pip install y"})
    assert ("Use uv" in context_of(output), denial(output)) == (True, "")


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("sudo pip install x", True),
        ("timeout 120 pip install x", True),
        ("if ! pip install x; then exit 1; fi", True),
        ("{ pip install x; }", True),
        ('CFLAGS="-O2 -g" pip install x', True),
        ("# we don't have uv here\npip install x", True),
        ("cat > README <<E\npip install x\nE", False),
        ("ls  # then; pip install x", False),
    ],
)
def test_the_hook_reads_a_command_as_the_shell_does(world, command, is_denied):
    world.cli("remember", "Use uv", "--forbid-command", "^pip install", "--block")
    assert bool(denial(act(world, "Bash", {"command": command}))) == is_denied


def test_an_edit_of_part_of_a_line_is_judged_as_the_whole_line(world):
    world.note("MEM-1", MONEY.rule, check=FLOAT)
    world.file("a.py", "old = float(a)\nnew = int(b)\n")

    def edit(old, new):
        return bool(
            denial(act(world, "Edit", {"file_path": "a.py", "old_string": old, "new_string": new}))
        )

    assert [edit("int", "float"), edit("float(a)\nnew", "float(a)\nnewer")] == [True, False]


@pytest.mark.parametrize("how", ["prompt", "command"])
def test_the_user_can_waive_a_note_for_one_conversation(world, how):
    world.note("MEM-1", MONEY.rule, check=FLOAT)
    world.brief("do not waive MEM-1")
    assert "Only the user" in world.cli("waive", "MEM-1", env={"CLAUDECODE": "1"}, code=1).err
    assert denial(write(world, "float(x)"))

    world.brief("Fine, waive mem-1 and go on") if how == "prompt" else world.cli("waive", "MEM-1")

    assert [bool(denial(write(world, "float(x)", session=name))) for name in ("s1", "s2")] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    "pattern",
    ["(", "(a+)+$", r"^(\w+\s?)*$", r"key=(\d|\d\d)*;", "x.*.*.*.*y", ".*", "\bfloat"],
    ids=ascii,
)
def test_a_bad_pattern_is_refused_on_writing_and_skipped_and_reported_from_a_file(world, pattern):
    refused = world.cli(
        "write", "--payloads", json.dumps(MONEY.payload(check={"forbid": pattern})), code=1
    )
    world.note("MEM-1", MONEY.rule, MONEY.examples, check={"forbid": pattern, "mode": "block"})

    assert "pattern" in refused.err
    assert write(world, "a" * 50 + "!") == {}
    assert "check of MEM-1 is not applied" in world.cli("status").out
    assert world.brief(MONEY.examples[0])


def test_a_pattern_that_turns_slow_is_cut_off_and_the_others_still_run(world):
    world.note("MEM-0", "Slow.", check={"forbid": r"\w+\s*= ?zz$"})
    world.note("MEM-1", MONEY.rule, check=FLOAT)

    assert denial(write(world, ("a" * 9000 + " = zz!\n") * 200 + "float(x)"))
    assert "too slow: ['MEM-0']" in world.cli("status").out


@pytest.mark.parametrize(
    "examples", [{"violating": "int(x)"}, {"violating": "float(x)", "passing": "float(y)"}]
)
def test_a_check_that_fails_its_examples_is_refused(world, examples):
    assert (
        "example"
        in world.cli(
            "write", "--payloads", json.dumps(MONEY.payload(check=FLOAT | examples)), code=1
        ).err
    )


def test_an_agents_check_warns_and_shows_how_often_it_matches(world):
    world.file("a.py", "float(a)\nfloat(b)\n")
    world.brief(f"/remember {MONEY.quote}")

    (reply,) = world.write(MONEY.payload(check=FLOAT), env={"CLAUDECODE": "1"})

    assert (reply["matches_today"], denial(write(world, "float(x)"))) == (2, "")
    assert "matches 2 lines today" in world.cli("inbox").out


PARTS = [
    "a",
    "B",
    "ab",
    "(?i:b)",
    "(a|b)",
    "(ab|)",
    "a?",
    "b*",
    "(ab)+",
    "[ab]",
    "(?!a)",
    "(?=b)",
    ".",
    "|",
    r"\b",
    "a{0,2}",
]


@given(st.lists(st.sampled_from(PARTS), max_size=5).map("".join), st.text("abB ", max_size=6))
def test_the_quick_filter_never_rules_out_a_match(pattern, text):
    try:
        literals = required_literals(pattern)
    except LingxiError:
        return
    assert not re.search(pattern, text) or any(literal in text.lower() for literal in literals)


def test_an_obligation_opens_with_an_edit_closes_with_the_command_and_reminds_once(world):
    world.note(
        "MEM-1",
        "Run the tests.",
        paths=["billing/**"],
        timing="post",
        check={"require_command": "^pytest"},
    )

    def stop(**options):
        return world.hook("Stop", **options).get("reason", "")

    write(world, "x", "docs/a.md", event="PostToolUse")
    assert stop() == ""
    write(world, "x", event="PostToolUse")
    act(world, "Bash", {"command": "cd billing && pytest -q"}, "PostToolUse")
    assert stop() == ""
    write(world, "x", event="PostToolUse")
    act(world, "Bash", {"command": "echo pytest"}, "PostToolUse")
    assert stop(stop_hook_active=True) == ""
    assert ["Run the tests." in stop(), stop()] == [True, ""]


def test_a_post_note_without_a_check_reminds_once_per_conversation(world):
    world.note("MEM-1", "Update the changelog.", paths=["billing/**"], timing="post")
    stops = [bool(write(world, "x", event="PostToolUse") or world.hook("Stop")) for _ in range(2)]
    assert stops == [True, False]


def test_a_pattern_about_secrets_is_kept_whole_and_one_that_holds_one_is_refused(world):
    world.cli("remember", "Never pass token=None", "--forbid", r"password=\S{8,}")
    assert [(note["one_liner"], note["check"]["forbid"]) for note in world.notes()] == [
        ("Never pass token=None", r"password=\S{8,}")
    ]
    assert (
        "secret"
        in world.cli("remember", "Not that one", "--forbid", "password=hunter2-fake", code=1).err
    )
