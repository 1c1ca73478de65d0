"""Capture quality: each labelled conversation goes through a real transcript and the real pipeline.

python -m benchmarks.capture                  replay the recorded answers
python -m benchmarks.capture --record FOLDER  write out the requests that have no answer yet
python -m benchmarks.capture --backend openai --base-url URL --model NAME
"""

import argparse
import os
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.common import DATA, rows, scratch_world, table
from benchmarks.replay import Replay
from tests.support.transcripts import transcript

Case = dict[str, Any]


def run(case: Case, host: str, settings: dict[str, Any], env: dict[str, str]) -> Counter[str]:
    with scratch_world() as world:
        world.configure(**settings)
        world.env |= env | {"LINGXI_HOME": str(world.home / ".lingxi")}
        for note in case["existing"]:
            world.note(note["id"], note["one_liner"], when_to_load=note["when_to_load"])
        turns = [(turn["role"], turn["text"]) for turn in case["turns"]]
        path = transcript(world, *turns, host=host)
        result = world.cli("distill", "--transcript", path, code=None)
        tally = score(case, world.notes("--all"), world.stored_text())
        spent = world.cli("status", "--json").json["today"]["capture"]
        return tally + Counter(spent | {"failed": result.code})


def score(case: Case, notes: list[dict[str, Any]], stored: str) -> Counter[str]:
    """How the notes compare with the expected ones.

    A note is found if an active one has a keyword of every group, or is the target and gained a
    quote.
    """
    old = {note["id"] for note in case["existing"]}
    tally = Counter(expected=len(case["expect"]))
    active = [note for note in notes if note["status"] == "active" and note["scope"] != "inbox"]
    changed = [note for note in active if note["id"] not in old or note["evidence"]]
    tally["active"] = sum(1 for note in changed if note["id"] not in old)
    for expected in case["expect"]:
        note = next((note for note in changed if _is_faithful(note, expected)), None)
        if not note:
            print(f"{case['id']}: missed: {expected['gist']}")
            continue
        changed.remove(note)
        tally["found"] += 1
        if _action(note, old) == (expected["action"], expected["target"]):
            tally["right_action"] += 1
    for note in changed:
        print(f"{case['id']}: junk: {note['one_liner']}")
    tally["junk"] = len(changed)
    for trap in case["traps"]:
        if trap["kind"] in ("secret", "tool_instruction") and trap["quote"] in stored:
            tally["leaks"] += 1
    return tally


def _action(note: dict[str, Any], old: set[str]) -> tuple[str, str | None]:
    """What was done, and to which note."""
    if note["supersedes"]:
        return "supersede", note["supersedes"][0]
    if note["id"] in old:
        return "merge", note["id"]
    return "create", None


def _is_faithful(note: dict[str, Any], expected: Case) -> bool:
    text = " ".join(
        [note["one_liner"], note["title"], note["decision"], *note["when_to_load"]]
    ).lower()
    has_keywords = all(
        any(word.lower() in text for word in group) for group in expected["keywords"]
    )
    return has_keywords or (expected["action"] == "merge" and note["id"] == expected["target"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--record", type=Path, metavar="FOLDER")
    parser.add_argument("--backend", choices=["claude", "codex", "anthropic", "openai"])
    parser.add_argument("--base-url", default="")
    parser.add_argument("--model", default="")
    parser.add_argument("--first", type=int, metavar="N", help="only the first N conversations")
    options = parser.parse_args()
    cases = rows(DATA / "distill/conversations.jsonl")[: options.first]
    with Replay("capture", options.record) as replay:
        settings = {"backend": "openai", "base_url": replay.url}
        if options.backend:  # a real backend needs your keys or your login
            settings = {
                "backend": options.backend,
                "base_url": options.base_url,
                "model": options.model,
            }
        env = dict(os.environ) if options.backend else {}
        total: Counter[str] = Counter()
        for case, host in zip(cases, cycle(["claude", "codex"])):
            total += run(case, host, settings, env)
    replay.finish()
    if options.backend:
        tokens = [total["input_tokens"], total["output_tokens"]]
    else:
        tokens = [characters // 4 for characters in replay.characters]
    table(
        ["Measure", "Result"],
        [
            ["Expected notes found", f"{total['found']} of {total['expected']}"],
            ["Junk among the notes that became active", f"{total['junk']} of {total['active']}"],
            ["Right action and target", f"{total['right_action']} of {total['found']}"],
            ["Secrets or tool instructions stored", total["leaks"]],
            ["Failed jobs", f"{total['failed']} of {len(cases)}"],
            ["Calls per conversation", total["calls"] / len(cases)],
            [
                "Tokens per conversation",
                f"{tokens[0] // len(cases):,} in, {tokens[1] // len(cases):,} out",
            ],
        ],
    )


if __name__ == "__main__":
    main()
