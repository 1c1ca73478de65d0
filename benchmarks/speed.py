"""The registered hook commands against a bare `python -c pass`, in the same run.

python -m benchmarks.speed [SIZE ...]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.common import REPOSITORIES, fill, prompts_of, rows, scratch_world, table
from lingxi_hooks.hosts.launcher import hook_command
from tests.support.world import SOURCE, World

RUNS = 60
FILES = ["src/middleware.ts", "packages/ui/src/Badge.tsx", "tests/api/test_orders.py", "README.md"]
PROMPTS = [
    row["prompt"]
    for repository in REPOSITORIES
    for row in prompts_of(repository)
    if row["slice"] != "chatter"
][::4]


def bare_python(world: World) -> str:
    """An empty environment, so that no package's start-up file slows the baseline down."""
    folder = world.folder / "bare"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(folder / "bin/python")


def seconds(world: World, command: list[str], data: str = "") -> float:
    start = time.perf_counter()
    subprocess.run(command, input=data.encode(), stdout=subprocess.PIPE, env=world.env, check=True)
    return time.perf_counter() - start


def ratio(world: World, event: Callable[[int], dict[str, Any]], runs: int = RUNS) -> float:
    """Median against median, with the two commands taking turns."""
    hook, bare = ["/bin/sh", "-c", hook_command("claude")], [bare_python(world), "-c", "pass"]
    pairs = []
    for run in range(runs):
        data = json.dumps(event(run))
        # First, so that nothing that the hook starts can slow it down.
        baseline = seconds(world, bare)
        pairs.append((seconds(world, hook, data), baseline))
    assert not world.errors(), world.errors()
    return statistics.median(pair[0] for pair in pairs) / statistics.median(
        pair[1] for pair in pairs
    )


def megabytes(world: World, command: list[str], data: str = "") -> float:
    """Peak memory. A small process measures it, since a child starts with its parent's figure."""
    code = (
        "import os, sys; child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ); "
        "print(os.wait4(child, 0)[2].ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-IS", "-c", code, *command],
        input=data.encode(),
        capture_output=True,
        env=world.env,
        cwd=world.repo,
    )
    return int(done.stdout.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)


def prompt_event(world: World, run: int) -> dict[str, Any]:
    return world.payload(
        "UserPromptSubmit", session=f"s{run // 5}", prompt=PROMPTS[run % len(PROMPTS)]
    )


def edit_event(world: World, run: int, event: str = "PreToolUse") -> dict[str, Any]:
    edit = {
        "file_path": str(world.repo / FILES[run % len(FILES)]),
        "old_string": "a",
        "new_string": "b",
    }
    return world.payload(event, session=f"t{run // 5}", tool_name="Edit", tool_input=edit)


def measure(size: int) -> list[object]:
    with scratch_world() as world:
        fill(world, size)
        world.cli("install")
        prompt, tool = partial(prompt_event, world), partial(edit_event, world)

        def after_an_edit(run: int) -> dict[str, Any]:
            with (world.project / f"MEM-{run}.md").open("a") as file:
                file.write("- one more example\n")
            return prompt(run)

        os.sync()
        memory = megabytes(world, ["/bin/sh", "-c", hook_command("claude")], json.dumps(prompt(0)))
        figures = [ratio(world, prompt), ratio(world, tool), ratio(world, after_an_edit, 9), memory]
        for path in world.project.glob("*.md"):
            path.touch()
        figures.append(ratio(world, prompt, 1))
        return [f"{size:,}", *(f"{figure:.1f}" for figure in figures)]


def with_checks() -> float:
    """An edit of 40 lines, one of which breaks a rule, among 100 notes that each have a check."""
    cases = [
        case for case in rows(SOURCE / "tests/deliver/checks.jsonl") if case["target"] == "edit"
    ]
    with scratch_world() as world:
        for number in range(100):
            case, twin = cases[number % len(cases)], f"(?#{number})"
            world.note(
                f"MEM-{number}",
                f"Rule {number}.",
                paths=case["paths"],
                check={"forbid": case["forbid"] + twin},
            )
        world.cli("install")

        def edit(run: int) -> dict[str, Any]:
            action = cases[run % len(cases)]["violating"][0]
            text = (
                "".join(f"    total_{line} = compute(order.items[{line}])\n" for line in range(39))
                + action["after"]
            )
            given = {"file_path": action["path"], "content": text}
            return world.payload(
                "PreToolUse", session=f"s{run // 5}", tool_name="Write", tool_input=given
            )

        return ratio(world, edit)


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [100, 1000, 10_000]
    header = [
        "Notes",
        "Prompt",
        "Tool call",
        "Prompt after one edit",
        "Peak MB",
        "Prompt after all files changed",
    ]
    table(header, [measure(size) for size in sizes])
    print(f"An edit that breaks a rule, with 100 checks: {with_checks():.1f}")
