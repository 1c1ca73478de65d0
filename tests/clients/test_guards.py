"""Guards inside the real clients."""

from dataclasses import replace

from lingxi_hooks.learn.adjudicate import DraftCheck
from tests.clients.test_loop import OTHER
from tests.support.clients import create, shell
from tests.support.teacher import MONEY, Teacher

MAY_EDIT = {"claude": ["--allowedTools", "Write", "Bash"], "codex": []}


def test_a_correction_becomes_a_check_that_blocks_in_the_other_client(world, clients, api, host):
    check = DraftCheck(forbid=r"\bfloat\(", violating="x = float(y)", passing="x = int(y)")
    api.model = Teacher(replace(MONEY, note={"check": check.model_dump()}))
    clients.install_hooks()
    world.configure(capture_scripted=True)
    clients.talk(OTHER[host], MONEY.quote)
    clients.talk(host, "hello")
    (item,) = world.cli("inbox", "--json").json
    assert item["check"] == {"target": "edit", "forbid": check.forbid}
    world.cli("inbox", "--block", item["id"])
    path, existed = world.repo / "total.py", []
    script = [
        create(host, path, "x = float(y)"),
        lambda body: existed.append(path.exists()) or create(host, path, "x = int(y)"),
    ]

    _, denied, _ = clients.talk(host, "write it", script=script, flags=MAY_EDIT[host])

    assert ("breaks a rule" in denied, MONEY.rule in denied, item["id"] in denied) == (
        True,
        True,
        True,
    )
    assert (existed, path.read_text()) == ([False], "x = int(y)\n")


def test_an_unmet_obligation_continues_the_turn_exactly_once(world, clients, host):
    clients.install_hooks()
    world.configure(backend="none")
    world.cli("remember", "Run the zorb tests", "--require-command", "^echo zorb")

    unmet = clients.talk(
        host, "write it", script=[create(host, world.repo / "a.py", "x")], flags=MAY_EDIT[host]
    )
    script = [create(host, world.repo / "b.py", "x"), shell(host, "echo zorb")]
    met = clients.talk(host, "write it", script=script, flags=MAY_EDIT[host])

    assert ["No command matching" in request for request in unmet + met] == [
        False,
        False,
        True,
        False,
        False,
        False,
    ]
