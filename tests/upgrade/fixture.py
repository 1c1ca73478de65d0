"""The stored form of a user's files: plain text that fits any machine and any day.

A fixture file is a series of entries: a line of `==> ` and JSON, then the text and a line break.
So git never sees the files' own names, some of which it would ignore or obey. Placeholders:

    @WORLD@, @WORLD-SLUG@     the folder around everything, and Claude Code's name for it
    @DIGEST folder@           the digest of a folder's path, by which the release names files
    @PYTHON@                  the launchers' interpreter
    @PACKAGES@, @LIBRARIES@   where the launchers find lingxi, and its libraries
    @API@                     the scripted model's address
    @TIME n@, @DATE n@        n seconds before the store's last change: as a number, in ISO form
    @TODAY@                   the day whose model calls count against the cap
    @STAMP name@              a transcript's size and time, as progress records them
"""

import json
import os
import re
import shlex
import sqlite3
import time
import zlib
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

from tests.upgrade.installation import LIBRARIES

FOLDER = Path(__file__).parent / "format-1"
REPOSITORY, WORKTREE, PLAIN, PAUSED = "my shop", "side tree", "my essays", "my lab"
_IDLE_SECONDS = 3600
"""How long ago a store was last changed when it is laid out. Its conversations count as over."""


def read(name):
    """A fixture file's entries, each as its header and its text."""
    parts = re.split(r"(?m)^==> (.*)\n", (FOLDER / name).read_text("utf-8"))[1:]
    return [
        (json.loads(header), text.removesuffix("\n"))
        for header, text in zip(parts[::2], parts[1::2], strict=True)
    ]


def entry(header, text):
    return f"==> {json.dumps(header, ensure_ascii=False)}\n{text}\n"


def transcripts(world):
    return [*world.home.glob(".claude/**/*.jsonl"), *world.home.glob(".codex/**/*.jsonl")]


def make_folders(world):
    for name in (PLAIN, PAUSED):
        (world.folder / name).mkdir()
    world.git("init", "-q", cwd=world.folder / PAUSED)


class Placeholders:
    def __init__(self, installation, api, last_change):
        self.world, self.last_change = installation.world, last_change
        folder = self.world.folder
        # The installation lies inside the world, so its paths are the first to be looked for.
        self.fixed = {
            "@PYTHON@": shlex.quote(str(installation.python)),
            "@PACKAGES@": str(installation.packages),
            "@LIBRARIES@": LIBRARIES,
            "@WORLD@": str(folder),
            "@WORLD-SLUG@": re.sub(r"[^A-Za-z0-9]", "-", str(folder)),
            "@API@": api.url,
        }
        for name in (REPOSITORY, WORKTREE, PLAIN, PAUSED):
            self.fixed[f"@DIGEST {name}@"] = f"{zlib.crc32(bytes(folder / name)):08x}"
        self.today = date.today()

    def note_stamps(self):
        for path in transcripts(self.world):
            status = path.stat()
            self.fixed[f"@STAMP {path.stem}@"] = f"[{status.st_size}, {status.st_mtime_ns}]"

    def age(self, seconds):
        return f"{self.last_change - Decimal(seconds):.6f}"

    def hide(self, text):
        def iso(found):
            return f"@DATE {self.last_change - int(datetime.fromisoformat(found[0]).timestamp())}@"

        for placeholder, value in self.fixed.items():
            text = text.replace(value, placeholder)
        text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", iso, text)
        text = re.sub(r"(?<= )\d{10}(\.\d+)?\b", lambda found: f"@TIME {self.age(found[0])}@", text)
        return text.replace(self.today.isoformat(), "@TODAY@")

    def fill(self, text):
        def iso(found):
            moment = datetime.fromtimestamp(self.last_change - int(found[1]), UTC)
            return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

        text = re.sub(r"@DATE (\S+?)@", iso, text)
        text = re.sub(r"@TIME (\S+?)@", lambda found: str(self.moment(found[1])), text)
        for placeholder, value in self.fixed.items():
            text = text.replace(placeholder, value)
        return text.replace("@TODAY@", self.today.isoformat())

    def moment(self, age):
        return self.last_change - Decimal(age)


def lay_out(installation, api):
    """Put the release's files into an empty world. Returns the placeholders' values."""
    world = installation.world
    values = Placeholders(installation, api, int(time.time()) - _IDLE_SECONDS)

    def put(entries):
        for header, text in entries:
            _put(world.folder / values.fill(header["path"]), header, values.fill(text), values)

    make_folders(world)
    put(read("committed.txt"))
    world.commit()
    world.worktree()
    put(read("transcripts.txt"))
    values.note_stamps()
    put(read("private.txt"))
    return values


def _put(path, header, text, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = header.get("kind")
    if kind == "link":
        path.symlink_to(text)
        return
    if kind == "folder":
        path.mkdir(exist_ok=True)
    elif kind == "sql":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"BEGIN; {text} COMMIT;")
    else:
        path.write_text(text, "utf-8")
    if "mode" in header:
        path.chmod(int(header["mode"], 8))
    changed = int(values.moment(header["age"]) * 10**9)
    os.utime(path, ns=(changed, changed))
