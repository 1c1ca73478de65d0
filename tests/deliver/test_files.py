import pytest

from tests.support.world import context_of

RULE = "Never edit generated code by hand."
PATCH = (
    "*** Begin Patch\n"
    "*** Update File: a.txt\n@@\n-a\n+b\n"
    "*** Update File: gen/api.py\n@@\n-a\n+b\n"
    "*** End Patch"
)


def use(world, tool, given, **options):
    return context_of(world.hook("PreToolUse", tool_name=tool, tool_input=given, **options))


@pytest.fixture(autouse=True)
def _note(world):
    world.note("MEM-1", RULE, paths=["gen/**", "app/[id]/*.tsx"])
    world.file("gen/api.py", "")


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Read", {"file_path": "gen/api.py"}),
        ("Edit", {"file_path": "gen/api.py", "old_string": "a", "new_string": "b"}),
        ("Write", {"file_path": "app/[id]/page.tsx", "content": ""}),
        ("Bash", {"command": "sed -n '1,9p' ./gen/api.py|head"}),
        ("apply_patch", {"command": PATCH}),
    ],
)
def test_touching_a_file_delivers_its_note_once(world, tool, given):
    assert RULE in use(world, tool, given)
    assert (use(world, tool, given), world.brief("change gen/api.py")) == ("", "")


def test_paths_count_from_the_root_wherever_the_agent_is(world):
    assert use(world, "Read", {"file_path": "/elsewhere/gen/api.py"}) == ""
    assert RULE in use(world, "Bash", {"command": "cat api.py"}, cwd=world.repo / "gen")


def test_a_subagent_has_its_own_ledger(world):
    assert all(
        use(world, "Read", {"file_path": "gen/api.py"}, agent_id=agent) for agent in ("", "a", "b")
    )


def test_the_most_specific_note_comes_first(world):
    for number in range(5):
        world.note(f"MEM-PY{number}", f"Python rule {number}.", paths=["*.py"])

    lines = use(world, "Read", {"file_path": "gen/api.py"}).splitlines()

    assert (len(lines), RULE in lines[1]) == (7, True)
