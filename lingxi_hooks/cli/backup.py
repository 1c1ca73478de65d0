"""Saving and restoring all that git does not hold."""

from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks.cli.output import say, warn, when
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn.agents import called_by_agent
from lingxi_hooks.place import Place
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The ZIP archive to write.")],
    others: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="REPOSITORY",
            exists=True,
            file_okay=False,
            help="Other repositories to save with this one.",
        ),
    ] = None,
) -> None:
    """Save what git does not hold: private notes, the inbox, history and settings.

    `lingxi restore FILE` brings it back, on any machine.
    """
    from lingxi_hooks.backup import contents, saving

    saved = saving.save(file, [open_place(str(folder)) for folder in [".", *(others or [])]])
    personal = count(saved.notes_in(f"{contents.HOME}/memory"), "personal note")
    say(f"Saved to {file}:", f"  {personal}, and your settings")
    for number, root in enumerate(saved.roots):
        folder = contents.folder_of(number)
        local, waiting = saved.notes_in(f"{folder}/local"), saved.notes_in(f"{folder}/inbox")
        say(f"  {root}: {count(local, 'local note')}, {waiting:,} waiting, history and progress")
    say("No other repository is in it. To add some: lingxi backup FILE REPOSITORY...")
    warn(*saved.remarks)


def restore_backup(file: Path, place: Place, *, source: str, personal: bool) -> None:
    from lingxi_hooks.backup import restoring

    if called_by_agent():  # it brings settings, mutes and approvals
        raise LingxiError("Only the user restores a backup. They can in a terminal of their own.")
    if source and personal:
        raise LingxiError("--personal takes no repository, and --from names one. Give only one.")
    done = restoring.restore(file, place, source=source, personal=personal)
    of = done.root or "your personal notes and settings"
    say(f"From the backup of {of}, made {when(done.saved_at)}:")
    counts = [count(number, what) for what, number in done.plan.restored.items()]
    say(f"Restored {', '.join(counts)}." if counts else "Nothing was missing here.")
    say(*done.plan.remarks)
    say(*(f"It also holds {root}. Restore that in a clone of it." for root in done.others))
