"""Both hosts' hooks, writers, the worker and git at once; then a year.

The first part comes with kills, a full disk and a clock jump.

python -m benchmarks.soak [SECONDS]

Linux only. The disk is a small tmpfs in a mount namespace of its own.
"""

import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from unittest import mock

from benchmarks.common import fill, prompts_of, scratch_world, table
from lingxi_hooks.worker import work
from tests.support.api import Api
from tests.support.teacher import MONEY, Lesson, Teacher
from tests.support.transcripts import transcript
from tests.support.world import World, until

PROMPTS = [row["prompt"] for row in prompts_of("payments-api")]
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SessionEnd",
)
_YEAR = 365 * 86400


class Soak:
    def __init__(self, world: World, teacher: Teacher) -> None:
        self.world, self.teacher = world, teacher
        self.chance, self.serial = random.Random(0), itertools.count()
        self.tally: Counter[str] = Counter(Tracebacks=0)
        self.promised: list[str] = []
        """The rules that a command acknowledged, or that stand in a finished conversation."""
        self.victims: list[subprocess.Popen[bytes]] = []

    def hook(self, host: str) -> None:
        event = self.world.payload(
            self.chance.choice(_EVENTS),
            session=f"{host}-{self.chance.randrange(4)}",
            prompt=self.chance.choice(PROMPTS),
            tool_name="Write",
            tool_input={"file_path": "app/a.py", "content": "x"},
        )
        try:
            self.world.fire(event, host)
        except AssertionError:
            self.tally["Hooks that failed"] += 1
        self.tally["Hooks"] += 1

    def write(self) -> None:
        rule = f"Written rule {next(self.serial)} holds"
        command = [
            "lingxi",
            "remember",
            rule,
            "--scope",
            self.chance.choice(["project", "local", "personal"]),
        ]
        writer = subprocess.Popen(
            command, cwd=self.world.repo, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        self.victims.append(writer)
        errors = writer.communicate()[1]
        if writer.returncode == 0:
            self.promised.append(rule)
        self.tally["Writes refused with a reason" if writer.returncode > 0 else "Writes"] += 1
        if b"Traceback" in errors or b"Unexpected" in errors:
            self.tally["Tracebacks"] += 1

    def converse(self) -> None:
        rule = f"Spoken rule {next(self.serial)} holds"
        self.teacher.lessons = self.teacher.lessons | {rule: Lesson(rule, rule, MONEY.examples)}
        transcript(self.world, rule, host=self.chance.choice(["claude", "codex"]))
        self.promised.append(rule)
        time.sleep(3)

    def check_out(self) -> None:
        subprocess.run(
            ["git", "checkout", "-q", self.chance.choice(["main", "side"])],
            cwd=self.world.repo,
            capture_output=True,
        )
        self.tally["Checkouts"] += 1
        time.sleep(1)

    def kill(self) -> None:
        """One of the writers or workers that this run has started."""
        time.sleep(self.chance.uniform(0.5, 4))
        workers = [
            pid
            for pid in self.world.processes()
            if b"lingxi_hooks.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
        ]
        running = workers + [writer.pid for writer in self.victims if writer.returncode is None]
        if running:
            os.kill(self.chance.choice(running), signal.SIGKILL)
            self.tally["Kills"] += 1

    def fill_the_disk(self) -> None:
        time.sleep(8)
        ballast = self.world.folder / "ballast"
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        time.sleep(3)
        ballast.unlink()
        self.tally["Full disks"] += 1

    def jump_the_clock(self) -> None:
        """A pass of the worker a year ahead or behind leaves its times in the state."""
        time.sleep(10)
        jump = self.chance.choice([-_YEAR, _YEAR])
        code = (
            f"import time; now = time.time; time.time = lambda: now() + {jump}; "
            "import lingxi_hooks.__main__"
        )
        subprocess.run(
            [sys.executable, "-c", code, "distill"], cwd=self.world.repo, capture_output=True
        )
        self.tally["Clock jumps"] += 1


def storm(seconds: float) -> list[list[object]]:
    with scratch_world() as world, Api(teacher := Teacher()) as api:
        fill(world, 100)
        world.configure(
            backend="openai", base_url=api.url, interval_minutes=0, max_calls_per_day=10**6
        )
        world.cli("install")
        world.commit()
        world.git("checkout", "-q", "-b", "side")
        world.git("rm", "-q", *(f".lingxi/memory/project/MEM-{number}.md" for number in range(30)))
        world.commit()
        soak, end = Soak(world, teacher), time.monotonic() + seconds

        def repeat(step: Callable[[], None]) -> None:
            while time.monotonic() < end:
                with suppress(OSError):  # this script's own files, on the full disk
                    step()

        steps = [
            lambda: soak.hook("claude"),
            lambda: soak.hook("codex"),
            soak.write,
            soak.write,
            soak.converse,
        ]
        steps += [soak.check_out, soak.kill, soak.fill_the_disk, soak.jump_the_clock]
        with ThreadPoolExecutor(len(steps)) as pool:
            list(pool.map(repeat, steps))
        world.settle()
        until(lambda: not world.processes())
        world.cli("distill", "--backfill", "--yes")
        held = Counter(note["one_liner"] for note in world.notes())
        return [
            *map(list, sorted(soak.tally.items())),
            ["Hooks that failed", soak.tally["Hooks that failed"]],
            ["Rules acknowledged or spoken", len(soak.promised)],
            ["Lost", sum(1 for rule in soak.promised if not held[rule])],
            ["Doubled", sum(1 for count in held.values() if count > 1)],
            ["Processes left", len(world.processes())],
        ]


def year() -> list[list[object]]:
    """Three conversations of ten prompts on each day, with a clock that the files' times follow."""
    sizes, start = [], time.time()
    with scratch_world() as world, Api(Teacher()) as api:
        fill(world, 50, ["payments-api"])
        world.configure(backend="openai", base_url=api.url, max_calls_per_day=10**6)
        for day in range(1, 366):
            now = start + day * 86400
            with mock.patch("time.time", return_value=now):
                for session in (f"day-{day}-{number}" for number in range(3)):
                    prompts = random.Random(session).sample(PROMPTS, 10)
                    for prompt in prompts:
                        world.brief(prompt, session=session)
                    world.hook(
                        "SessionEnd",
                        session=session,
                        transcript_path=str(transcript(world, *prompts, session=session)),
                    )
                    os.utime(world.state / f"ledgers/{session}.json", (now, now))
                # The host removes transcripts after a month.
                for path in world.home.glob(f".claude/projects/*/day-{day - 30}-*"):
                    path.unlink()
                if day % 5 == 0:
                    world.configure(max_calls_per_run=20)
                    work(world.place, "claude")
            if day in (90, 180, 270, 365):
                files = [path for path in world.state.rglob("*") if path.is_file()]
                megabytes = sum(path.stat().st_size for path in files) / 1e6
                sizes.append([day, len(files), f"{megabytes:.1f}"])
    return sizes


if __name__ == "__main__":
    if not os.environ.get("SOAK_DISK"):
        with tempfile.TemporaryDirectory() as disk:
            script = 'mount -t tmpfs -o size=64m none "$0" && TMPDIR=$0 SOAK_DISK=1 exec "$@"'
            sys.exit(subprocess.call(["unshare", "-rm", "sh", "-c", script, disk, *sys.orig_argv]))
    table(["Storm", "Count"], storm(float(sys.argv[1]) if sys.argv[1:] else 90))
    table(["Day", "Files in the state", "MB"], year())
