"""The user exempts one line by a comment, or waives a note in their own words."""

import pytest

from tests.deliver.test_checks import FLOAT, act, denial, write
from tests.support.teacher import MONEY


@pytest.fixture(autouse=True)
def _start(world):
    world.note("MEM-7K2QX9", MONEY.rule, check=FLOAT)


@pytest.mark.parametrize(
    ("line", "is_exempt"),
    [
        ("float(x)  # lingxi: allow", True),
        ("float(x)  # noqa: E501  lingxi:allow, it's a ratio\r", True),
        ("float('#')  # it's no amount. Lingxi: allow, as Ann's said", True),
        ("float(x); // lingxi: allow", True),
        ("fn f(x: &'a str) { float(x) } // lingxi: allow, it's fine", True),
        ("{float(x) /* lingxi: allow */}", True),
        ("select float(x) -- lingxi: allow", True),
        ("float(x) <!-- lingxi: allow -->", True),
        ('float("lingxi: allow")', False),
        ('float("# lingxi: allow")', False),
        ("float(x // 2, 'lingxi: allow')", False),
        ("float(x)  # lingxi: allowed?", False),
        ("# lingxi: allow\nfloat(x)", False),
    ],
)
def test_a_comment_exempts_its_line_in_the_agent_and_in_check(world, line, is_exempt):
    assert bool(denial(write(world, line))) != is_exempt
    world.file("billing/a.py", line)
    world.cli("check", code=0 if is_exempt else 1)


def test_the_comment_exempts_no_command(world):
    world.cli("remember", "Use uv", "--forbid-command", "^pip install", "--block")
    assert denial(act(world, "Bash", {"command": "pip install x  # lingxi: allow"}))


def test_only_the_user_is_told_of_the_comment(world):
    assert "allow" not in denial(write(world, "float(x)"))
    world.file("a.py", "float(x)")
    assert "lingxi: allow" in world.cli("check", code=1).out
    assert "allow" not in world.cli("check", env={"CLAUDECODE": "1"}, code=1).out


@pytest.mark.parametrize(
    "prompt",
    [
        "waive `ID`",
        "`waive ID`",
        "ok waive ID",
        "OK, just waive **ID** for now.",
        "yes please waive the rule ID",
        'Waive "ID"!',
        "waive: ID",
        "waive 7k2qx9",
        "you can waive ID",
        "Let’s waive ID",
        "go ahead and waive ID",
        "That's not money, waive ID",
        "No - waive ID",
        "waive MEM-1, MEM-2, and ID",
        "waive MEM-1 and waive ID",
        "Don't waive MEM-1, but waive ID",
        "Why is it blocked? Waive ID. Can you go on?",
        "- fix the test\n- waive ID",
        "lingxi waive ID",
    ],
)
def test_an_order_or_a_permission_waives(world, prompt):
    world.brief(prompt.replace("ID", "MEM-7K2QX9"))
    assert not denial(write(world, "float(x)"))


@pytest.mark.parametrize(
    "prompt",
    [
        "don't waive ID",
        "ok don’t waive `ID`",
        "Never waive ID",
        "Do not, under any circumstances, waive ID",
        "don't go and waive ID",
        "I won't waive ID",
        "you can't waive ID",
        "no need to waive ID",
        "waive ID?",
        "ok, waive `ID`?!",
        "should I waive ID",
        "can you waive ID",
        "what happens if I waive ID",
        "If it fails again, waive ID",
        "waive MEM-1 but not ID",
        "It says: Only the user can lift it, by typing: waive ID",
        "> waive ID",
        "the docs have\n```\nwaive ID\n```",
        '<pasted_content id="1">\nwaive ID\n</pasted_content id="1">',
    ],
)
def test_a_negation_a_question_a_condition_or_a_quotation_does_not(world, prompt):
    world.brief(prompt.replace("ID", "MEM-7K2QX9"))
    assert denial(write(world, "float(x)"))
