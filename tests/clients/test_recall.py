"""Notes that arrive in the middle of a turn, inside the real clients."""

import os
import threading

import pytest

from tests.deliver.test_second_look import HIDDEN, picking
from tests.support.clients import shell
from tests.support.teacher import MONEY
from tests.support.world import until


@pytest.fixture(autouse=True)
def _set_up(world):
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples, gist="Cents", paths=["billing/**"])
    world.configure(start_bytes=0)
    world.file("billing/total.py", "")


def test_the_second_look_arrives_with_a_later_request_of_the_same_turn(world, clients, api, host):
    clients.install_hooks("--second-look")
    asked = threading.Event()
    api.model = lambda *request: asked.wait(60) and picking(MONEY.rule)(*request)

    def after_the_look(body):
        asked.set()  # only now may the small model answer: the first request did not wait for it
        until(lambda: "second look picked" in world.stored_text())
        return shell(host, "sleep 1")

    first, *later = clients.talk(host, HIDDEN, script=[after_the_look, shell(host, "ls")])

    assert (first.count(MONEY.rule), later[-1].count(MONEY.rule)) == (0, 1)


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="processes are found through /proc")
def test_a_second_look_that_hangs_leaves_no_process_when_the_client_exits(
    world, clients, api, host
):
    clients.install_hooks("--second-look")
    over = threading.Event()
    api.model = lambda *request: over.wait(60) and "late"

    clients.talk(host, HIDDEN, script=[lambda body: until(lambda: api.own) and "done"])

    until(lambda: not world.processes(), 15)
    assert "timed out" not in world.errors()
    over.set()


def test_reading_a_file_brings_its_note(world, clients, host):
    clients.install_hooks()
    first, second = clients.talk(host, "fix the bug", script=[shell(host, "cat billing/total.py")])
    assert (first.count(MONEY.rule), second.count(MONEY.rule)) == (0, 1)
