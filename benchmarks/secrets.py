"""Secrets that are missed, and ordinary text that is touched, here and in the last release.

python -m benchmarks.secrets [FOLDER ...] [--corpus FILE.jsonl] [--seed N] [--show]

Each FOLDER gives a sample of ordinary code lines; without one, Python's standard library does.
A corpus has rows of {"text": ..., "secret": ...}, without `secret` for an ordinary line, and takes
the place of the built-in one. Exits 1 if a target is missed.
"""

import argparse
import json
import random
import subprocess
import sys
import sysconfig
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import made_up
from benchmarks.common import HELD_OUT, REPOSITORIES, notes_of, prompts_of, table
from lingxi_hooks.redact import redact
from lingxi_hooks.secrets import scrub
from tests.upgrade.installation import RELEASE, unpack_release

Row = dict[str, str]

LEAST_CAUGHT, MOST_TOUCHED = 0.95, 0.005
_SUFFIXES = {".py", ".js", ".ts", ".json", ".yaml", ".yml", ".toml", ".cfg", ".sh", ".md"}
_LONGEST_LINE = 300
_TELLING = 6
_IN_THE_RELEASE = """
import json, sys
from lingxi_hooks.memory.secrets import scrub
json.dump([scrub(text) for text in json.load(sys.stdin)], sys.stdout)
"""


def is_caught(row: Row, result: str) -> bool:
    """No six characters of the secret in a row are left, but for those that stood beside it."""
    secret = row["secret"]
    around = row["text"].replace(secret, "\0")
    parts = [secret[at : at + _TELLING] for at in range(max(1, len(secret) - _TELLING + 1))]
    return secret not in result and not any(part in result and part not in around for part in parts)


def is_right(row: Row, result: str) -> bool:
    return is_caught(row, result) if row.get("secret") else result == row["text"]


def code_lines(folder: Path, most: int, seed: int) -> list[Row]:
    """A sample of the distinct lines, without packages that are installed below the folder."""
    lines: set[str] = set()
    for path in folder.rglob("*"):
        is_wanted = (
            path.suffix in _SUFFIXES and "site-packages" not in path.relative_to(folder).parts
        )
        if is_wanted and path.is_file():
            lines.update(path.read_text("utf-8", "replace").splitlines())
    kept = sorted(line for line in lines if line.strip() and len(line) <= _LONGEST_LINE)
    sample = random.Random(seed).sample(kept, min(most, len(kept)))
    return [{"group": f"Code in {folder.name}", "text": line} for line in sample]


def rules_and_prompts() -> list[Row]:
    rows = []
    for repository in [*REPOSITORIES, HELD_OUT]:
        for note in notes_of(repository):
            rows.append({"group": "Rules", "text": note["one_liner"]})
            rows += [{"group": "Requests", "text": text} for text in note["examples"]]
        rows += [{"group": "Requests", "text": row["prompt"]} for row in prompts_of(repository)]
    return rows


def given_rows(path: Path) -> list[Row]:
    lines = filter(str.strip, path.read_text("utf-8-sig").split("\n"))
    rows = [{"group": path.name} | json.loads(line) for line in lines]
    for number, row in enumerate(rows, 1):
        if "text" not in row or (row.get("secret") or "") not in row["text"]:
            sys.exit(f"{path}, row {number}: give a `text` that holds its `secret`, if it has one.")
    return rows


def by_the_release(texts: list[str]) -> list[str]:
    with TemporaryDirectory(prefix="lingxi-release-") as folder:
        unpack_release(Path(folder))
        command = [sys.executable, "-c", _IN_THE_RELEASE]
        output = subprocess.check_output(command, cwd=folder, input=json.dumps(texts).encode())
    return list(json.loads(output))


def report(title: str, rows: list[Row], show: bool) -> float:
    """Print the share that is caught, or touched. Returns that of `scrub`, over all rows."""
    texts = [row["text"] for row in rows]
    results = {
        "To a model": list(map(scrub, texts)),
        "In a hook": list(map(redact, texts)),
        f"Release {RELEASE}": by_the_release(texts),
    }
    groups = defaultdict(list)
    for at, row in enumerate(rows):
        groups[row["group"]].append(at)
        if show and not is_right(row, result := results["To a model"][at]):
            print(f"{row['text']!r}\n    {result!r}")

    def share(members: list[int], result: list[str]) -> float:
        right = sum(is_right(rows[at], result[at]) for at in members) / len(members)
        return right if rows[0].get("secret") else 1 - right

    groups["**All**"] = list(range(len(rows)))
    lines: list[list[object]] = [
        [name, f"{len(members):,}", *(f"{share(members, one):.2%}" for one in results.values())]
        for name, members in groups.items()
    ]
    table([title, "Texts", *results], lines)
    return share(groups["**All**"], results["To a model"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--corpus", type=Path, metavar="FILE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lines", type=int, default=20_000, help="so many from each folder")
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    options = parser.parse_args()
    folders = options.folders
    if options.corpus:
        rows = given_rows(options.corpus)
    else:
        rows = [*made_up.corpus(options.seed, rounds=3), *rules_and_prompts()]
        rows += [{"group": "Look-alikes", "text": text} for text in made_up.LOOK_ALIKES]
        folders = folders or [Path(sysconfig.get_path("stdlib"))]
    for folder in folders:
        if not folder.is_dir():
            parser.error(f"{folder} is no folder")
        rows += code_lines(folder, options.lines, options.seed)
    secrets = [row for row in rows if row.get("secret")]
    ordinary = [row for row in rows if not row.get("secret")]
    caught = report("Caught", secrets, options.show) if secrets else 1
    touched = report("Touched", ordinary, options.show) if ordinary else 0
    sys.exit(caught < LEAST_CAUGHT or touched > MOST_TOUCHED)


if __name__ == "__main__":
    main()
