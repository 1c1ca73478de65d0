"""Nothing lost, nothing doubled, and no process left behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.learn import run
from lingxi_hooks.llm import claude
from lingxi_hooks.llm.protocol import Reply
from lingxi_hooks.worker import work
from tests.support.teacher import MONEY, NOSE, PYTEST, UTC
from tests.support.transcripts import transcript
from tests.support.world import until

needs_proc = pytest.mark.skipif(
    not os.path.isdir("/proc"), reason="processes are found through /proc"
)


def queue(world):
    return world.cli("status", "--json").json["queue"]


def stub_claude(world, body):
    offers = f'case "$*" in *--help*) printf "  %s\\n" {" ".join(claude._NEEDED)}; exit ;; esac'
    script = f"#!/bin/sh\n{offers}\necho called >> '{world.folder}/calls'\n{body}\n"
    (world.bin / "claude").write_text(script)
    (world.bin / "claude").chmod(0o755)
    return world.folder / "calls"


def test_only_a_valid_answer_completes_a_job(world, model):
    transcript(world, MONEY.quote)
    for reply, cause in (("I found nothing.", "prose"), ('{"candidates": [{"sce', "cut-off JSON")):
        model.model = lambda *asked, reply=reply: reply
        assert cause in world.cli("distill", code=1).err
        assert queue(world)["waiting"] == 1

    model.model = lambda *asked: {"candidates": []}
    world.cli("distill")

    assert queue(world) == {"waiting": 0, "stuck": [], "failed": [], "done": 1}


def test_a_job_is_tried_three_times_then_shows_as_failed_and_can_be_retried(world, model):
    transcript(world, MONEY.quote)
    teacher, model.model = model.model, lambda *asked: "no"
    for _ in range(5):
        work(world.place, "claude")

    assert len(model.own) == 3
    assert "prose" in queue(world)["failed"][0]["why"]
    model.model = teacher
    world.cli("distill", "--backfill", "--yes")
    assert len(world.notes()) == 1


def test_killed_before_any_write_the_worker_loses_and_doubles_nothing(world, model):
    """Every file is written by a rename, so dying before each rename in turn covers every step."""

    class Direct:
        name = "direct"

        def complete(self, request):
            return Reply(
                json.dumps(
                    model.model(request.purpose, json.loads(request.text.partition("\n")[2]))
                )
            )

    world.write(
        NOSE.payload(scope="local", source="import", examples=list("abcde")),
        UTC.payload(scope="local"),
    )
    transcript(world, MONEY.quote, PYTEST.quote, UTC.quote)
    shutil.copytree(world.state, start := world.folder / "start")
    world.configure(max_calls_per_day=10_000)

    def work_until(step):
        renames, rename = iter(range(step)), os.replace

        def replace(*paths):
            if next(renames, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            rename(*paths)

        if not (child := os.fork()):
            os.replace, run.backend_for = replace, lambda *arguments: Direct()
            try:
                work(world.place, "claude")
            finally:
                os._exit(0)
        return os.waitpid(child, 0)[1] != 0

    for step in range(200):
        shutil.rmtree(world.state)
        shutil.copytree(start, world.state)
        killed = work_until(step)
        work_until(1000)
        found = {
            (note["one_liner"], note["status"], note["confidence"]) for note in world.notes("--all")
        }
        assert len(world.notes("--all")) == 4, step
        assert found == {
            (MONEY.rule, "active", 0.85),
            (PYTEST.rule, "active", 0.85),
            (NOSE.rule, "superseded", 0.85),
            (UTC.rule, "active", 0.95),
        }, step
        if not killed:
            break
    assert 15 < step < 199


@needs_proc
def test_twenty_starts_give_one_worker_whose_hung_model_is_ended_with_its_children(world):
    calls = stub_claude(world, "sleep 300 & sleep 300")
    world.configure(timeout_seconds=2)
    transcript(world, MONEY.quote)
    world.cli("install")

    hooks = [
        world.spawn(world.payload("SessionStart", session=f"s{number}")) for number in range(20)
    ]
    assert [(hook.communicate(), hook.returncode) for hook in hooks] == [((b"", b""), 0)] * 20
    world.settle()

    assert calls.read_text() == "called\n"
    assert "timed out" in world.cli("status").out
    until(lambda: not world.processes())


@needs_proc
def test_a_killed_worker_takes_its_model_process_along(world):
    calls = stub_claude(world, "sleep 300 & sleep 300")
    transcript(world, MONEY.quote)
    worker = subprocess.Popen(
        [sys.executable, "-m", "lingxi_hooks.worker", world.repo, "claude"], env=world.env
    )
    until(calls.exists)

    worker.kill()

    assert worker.wait() == -signal.SIGKILL
    until(lambda: not world.processes())


def test_the_hooks_output_ends_while_the_worker_is_still_busy(world, model):
    transcript(world, MONEY.quote)
    teacher, released = model.model, threading.Event()
    model.model = lambda *asked: released.wait(60) and teacher(*asked)

    world.fire(world.payload("SessionStart"))

    until(lambda: model.own)
    assert world.notes() == []
    released.set()
    world.settle()
    assert len(world.notes()) == 1


def test_a_model_client_that_fires_our_hooks_starts_nothing(world):
    event = json.dumps(world.payload("SessionStart", session="inner"))
    answer = '{"structured_output": {"candidates": []}}'
    calls = stub_claude(
        world,
        f"echo '{event}' | {hook_command('claude')} >> '{world.folder}/calls'; echo '{answer}'",
    )
    world.note("MEM-1", "Be brief.", always=True)
    world.cli("install")
    transcript(world, MONEY.quote)

    world.cli("distill")

    assert calls.read_text() == "called\n"
    assert not (world.state / "ledgers").exists()
