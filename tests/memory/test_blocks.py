"""Only the user's own act weakens a blocking check."""

import pytest

from tests.support.looks import AGENT, inbox, on_command, on_edit, remember, states
from tests.support.teacher import Lesson, Teacher
from tests.support.transcripts import transcript

UV, PIP = "Use uv, never pip", "Use pip, never uv"
CENTS = "Money is integer cents"
LIFT = Lesson("the login page", "Install with pip.", reverses=UV)


@pytest.fixture
def guard(world):
    return remember(world, UV, "--forbid-command", "^pip install", "--block")


def is_on(world):
    return on_command(world, "pip install x") == "blocked"


@pytest.mark.parametrize("rule", [UV, PIP])
@pytest.mark.parametrize("scope", ["project", "share"])
def test_a_newer_note_in_the_same_words_or_their_opposite(world, rule, scope):
    world.note("MEM-1", UV, check={"target": "command", "forbid": "^pip install", "mode": "block"})
    world.note("MEM-2", rule, scope=scope, confidence=1, updated_at="2099-01-01")
    assert is_on(world)


def test_a_personal_note_in_the_same_words(world, guard):
    remember(world, UV, "--scope", "personal")
    assert (is_on(world), inbox(world)) == (True, {})


def test_a_duplicates_obligation_is_still_owed(world):
    world.note("MEM-1", "Run the tests.", check={"require_command": "^pytest"})
    world.note("MEM-2", "Run the tests.", confidence=1)
    world.hook("PostToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": ""})
    assert "^pytest" in world.hook("Stop")["reason"]


@pytest.mark.parametrize(
    ("flags", "effect"),
    [
        (("--forbid-command", "^poetry add"), "warned"),
        (("--forbid-command", "^poetry add", "--block"), "blocked"),
    ],
)
def test_a_second_pattern_joins_the_first_and_each_keeps_its_mode(world, guard, flags, effect):
    for _ in range(2):
        remember(world, UV, *flags)

    assert (is_on(world), on_command(world, "poetry add x")) == (True, effect)
    assert (len(world.notes()), inbox(world)) == (2, {})
    assert world.brief("install it with pip or uv", session="s2").count(UV) == 1


@pytest.mark.parametrize(
    "flags",
    [(), ("--forbid-command", "^pip install"), ("--require-command", "^uv lock"), ("--always",)],
)
def test_a_restatement_that_fits_merges_and_keeps_the_block(world, guard, flags):
    assert (remember(world, UV, *flags), is_on(world)) == (guard, True)


def test_a_restatement_can_make_a_check_block(world):
    for flags in ((), ("--block",)):
        remember(world, UV, "--forbid-command", "^pip install", *flags)
    assert (len(world.notes()), is_on(world)) == (1, True)


@pytest.mark.parametrize("first", [(), ("--path", "src/**")])
@pytest.mark.parametrize("path", ["billing/**", "!src/a.py"])
def test_another_path_takes_no_file_from_the_check(world, first, path):
    remember(world, CENTS, "--forbid", r"float\(", "--block", *first)
    remember(world, CENTS, "--path", path)

    assert on_edit(world, "float(x)", "src/a.py") == "blocked"
    assert any(path in note["paths"] for note in world.notes())


@pytest.mark.parametrize("prompt", ["fix the login page", "/remember the login page is slow"])
def test_an_agent_that_supersedes_it_must_wait_for_the_user(world, guard, prompt):
    world.brief(prompt)

    (reply,) = world.write(LIFT.payload(action="supersede", target=guard), **AGENT)

    assert (reply["action"], is_on(world)) == ("waiting", True)
    assert guard in inbox(world)[reply["id"]]
    world.cli("inbox", "--keep", reply["id"])
    assert (is_on(world), states(world)[LIFT.rule]) == (False, "live")


@pytest.mark.parametrize(
    "fields",
    [
        {"one_liner": PIP},
        {"one_liner": UV, "paths": ["docs/**"], "recipients": ["nobody"], "confidence": 0.1},
        {"one_liner": UV, "check": {"target": "command", "forbid": "^pip install"}},
        {"one_liner": UV, "check": {"target": "command", "forbid": "^conda"}},
        {"one_liner": UV, "action": "merge_into_existing", "target": "MEM-OTHER"},
        {"one_liner": "Keep it simple.", "action": "supersede"},
        {"evidence": [UV], "recipients": ["nobody"]},
    ],
    ids=lambda fields: ",".join(fields),
)
def test_no_other_write_of_an_agent_lifts_it(world, guard, fields):
    world.note("MEM-OTHER", "Keep it simple.")
    world.brief(f"/remember the login page; {UV}")
    world.write(LIFT.payload(**{"target": guard} | fields), **AGENT)
    assert is_on(world)


def test_nor_do_the_commands_that_an_agent_runs(world, guard):
    for command in (["forget", guard], ["edit", guard], ["move", guard, "local"]):
        assert "Only the user" in world.cli(*command, code=1, **AGENT).err
    opposite = remember(world, PIP, **AGENT)
    world.cli("forget", opposite, **AGENT)
    world.cli("restore", opposite, **AGENT)
    world.cli("move", opposite, "local", **AGENT)
    assert is_on(world)


@pytest.mark.parametrize("autonomy", ["local", "publish"])
def test_nor_does_the_background(world, model, guard, autonomy):
    world.configure(autonomy=autonomy)
    model.model = Teacher(LIFT)

    world.cli("distill", "--transcript", transcript(world, "fix the login page", hours_ago=-1))

    assert (is_on(world), states(world)[LIFT.rule]) == (True, "waiting")


def test_going_back_to_a_rule_leaves_the_block_that_had_sharpened_it(world):
    old = remember(world, "Use uv")
    check = {"target": "command", "forbid": "^pip install", "mode": "block"}
    world.write(LIFT.payload(one_liner=UV, check=check, action="supersede", target=old))
    remember(world, "Use uv")
    assert is_on(world)


def test_the_users_own_reversal_lifts_it_and_restore_brings_it_back(world, guard):
    remember(world, PIP)
    assert not is_on(world)
    world.cli("restore", guard)
    assert is_on(world)


def test_going_back_to_the_rule_brings_its_check_back(world, guard):
    assert "check no longer applies" in world.cli("remember", PIP).out
    remember(world, UV)
    assert is_on(world)


def test_an_agent_passes_on_a_review_that_lifts_it_only_in_the_inbox_skill(world, guard):
    world.brief("fix the login page")
    (reply,) = world.write(LIFT.payload(action="supersede", target=guard), **AGENT)
    world.brief(f"what are {guard} and {reply['id']}?")

    for review in (["--reject", guard], ["--keep", reply["id"]], ["--replace", reply["id"]]):
        assert "Only the user" in world.cli("inbox", *review, code=1, **AGENT).err
    assert is_on(world)

    world.brief("/inbox")
    world.cli("inbox", "--keep", reply["id"], **AGENT)
    assert not is_on(world)


def test_nor_does_an_import_or_a_personal_note_from_another_repository(world):
    world.note("MEM-1", UV, check={"target": "command", "forbid": "^pip install", "mode": "block"})
    world.cli("import", world.file("rules.md", f"- {PIP}"), "--scope", "local", "--yes")
    world.file(world.bin / ".lingxi/memory/project/MEM-1.md", "Keep it simple.")
    world.write(LIFT.payload(scope="personal", action="supersede", target="MEM-1"), cwd=world.bin)
    remember(world, PIP, "--scope", "personal", cwd=world.bin, **AGENT)
    assert is_on(world)


def test_an_agents_restatement_does_not_renew_the_users_older_act(world):
    remember(world, PIP)
    remember(world, UV, "--scope", "personal", "--forbid-command", "^pip install", "--block")
    remember(world, PIP, **AGENT)
    assert is_on(world)
