"""A second machine, and what a user or a disk would show of one."""

import shutil

from tests.support.world import World


def another_machine(world, folder, tools):
    new = World(folder, tools)
    shutil.rmtree(new.repo)
    new.git("clone", "-q", world.repo, new.repo, cwd=new.folder)
    return new


def keep(world, rule, scope="local", **options):
    world.cli("remember", rule, "--scope", scope, **options)
    return next(note["id"] for note in world.notes(**options) if note["one_liner"] == rule)


def seen_by_the_user(world):
    notes = world.notes("--all")
    for note in notes:
        note.pop("path")
    return {
        "notes": notes,
        "list": world.cli("list", "--all").out,
        "log": world.cli("log", "--json", "-n", 1000).json,
        "questions": world.cli("answer").out,
    }


def on_disk(world):
    """Without what any command may make."""
    return {
        path: path.read_bytes()
        for folder in (world.state, world.home, world.repo / ".lingxi")
        for path in folder.rglob("*")
        if path.is_file() and not {"index", "locks", "format.json", "INDEX.md"} & set(path.parts)
    }
