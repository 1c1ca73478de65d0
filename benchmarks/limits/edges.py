"""Each row of the manual's table of limits, at its edge and one step past it."""

import json
import random
from collections.abc import Iterator

from benchmarks.common import fill
from benchmarks.limits.measure import expect, measure
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.review.questions import Questions
from tests.support.teacher import MONEY, RELATED, UTC, Lesson
from tests.support.transcripts import transcript
from tests.support.world import World

Lines = Iterator[list[object]]
_HOOK = ["sh", "-c", hook_command("claude")]


def _try(
    world: World,
    case: str,
    command: list[str],
    data: str = "",
    *,
    says: str = "",
    lacks: str = "Traceback",
    code: int = 0,
) -> list[object]:
    result = measure(world, command, data)
    text = result.out + result.err
    is_right = result.code == code and says in text and lacks not in text
    expect(is_right and "Unexpected failure" not in text, case, f"{text}\nexit {result.code}")
    return [case, f"{result.times:,.0f}", f"{result.megabytes:.0f}"]


def _padded(text: str, filler: str, size: int) -> str:
    return (text + filler * (size // len(filler) + 1))[:size]


def _made_up_rules(count: int) -> list[str]:
    chance = random.Random(0)
    words = ("".join(chance.choices("bdfgklmnprtvz", k=8)) for _ in range(2 * count))
    return [f"Route {next(words)} through {next(words)}." for _ in range(count)]


def rule(world: World) -> Lines:
    at, past = ("Keep " + "é" * 497 + "x" * more for more in (1, 2))
    yield _try(world, "A rule of 1,000 bytes", ["lingxi", "remember", at], says=at)
    yield _try(world, "1,001, refused", ["lingxi", "remember", past], says="1,000 bytes", code=1)
    expect("too long" not in world.cli("doctor", code=None).out, "doctor passes 1,000 bytes")
    world.note("MEM-1", past)
    yield _try(world, "1,001 in a file, named", ["lingxi", "doctor"], says="too long", code=1)


def note_file(world: World) -> Lines:
    path = world.note("MEM-1", MONEY.rule, MONEY.examples)
    text = path.read_text()
    for case, size, says in (
        ("A note's file of 256 KB", 256_000, MONEY.rule),
        ("A byte more, skipped", 256_001, "larger than the limit"),
        ("50 MB, skipped", 50_000_000, "larger than the limit"),
    ):
        path.write_text(_padded(text, "- add a discount field to one more order\n", size))
        yield _try(world, case, ["lingxi", "list"], says=says)


def store(world: World) -> Lines:
    world.configure(backend="none")
    world.cli("install")
    fill(world, 19_999)
    world.note("MEM-ALWAYS", UTC.rule, always=True)
    start = json.dumps(world.payload("SessionStart", source="startup"))
    yield _try(world, "A first index of 20,000 notes", ["lingxi", "list"], says=UTC.rule)
    extra = world.note("MEM-EXTRA", MONEY.rule)
    yield _try(world, "20,001, refused", ["lingxi", "list"], says="more than 20,000", code=1)
    yield _try(world, "20,001, a silent hook", _HOOK, start, lacks="{")
    (local := world.state / "local").mkdir(exist_ok=True)
    for number, text in enumerate(_made_up_rules(20_000)):
        (local / f"MEM-L{number}.md").write_text(
            f"---\nid: MEM-L{number}\n---\n# One-liner\n{text}"
        )
    extra.unlink()
    yield _try(world, "Adding 20,000 local ones", ["lingxi", "list"], says="MEM-L19999")
    (local / "MEM-EXTRA.md").write_text(f"# One-liner\n{MONEY.rule}")
    yield _try(world, "20,001 local, refused", ["lingxi", "list"], says="more than 20,000", code=1)


def hook_input(world: World) -> Lines:
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.cli("install")

    def event(size: int) -> str:
        payload = world.payload("UserPromptSubmit", session=str(size), prompt=RELATED)
        lines = (size - len(json.dumps(payload))) // 18
        payload["prompt"] += "\nworker heartbeat" * lines
        return json.dumps(payload).ljust(size)

    yield _try(world, "A hook's input of 16 MB", _HOOK, event(16_000_000), says="MEM-1")
    yield _try(world, "A byte more, ignored", _HOOK, event(16_000_001), lacks="{")
    expect("larger than" in world.cli("status").out, "status shows the ignored input")


def prompt(world: World) -> Lines:
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.cli("install")

    def event(before: int, after: int) -> str:
        text = " " * before + RELATED + " " * after
        session = f"{before}-{after}"
        return json.dumps(world.payload("UserPromptSubmit", session=session, prompt=f".{text}."))

    first, last = 2799 - len(RELATED), 1199 - len(RELATED)
    yield _try(
        world, "A request in a prompt's first 2,800", _HOOK, event(first, 5000), says="MEM-1"
    )
    yield _try(world, "In its last 1,200", _HOOK, event(5000, last), says="MEM-1")
    yield _try(world, "Just between them, not searched", _HOOK, event(2799, 1199), lacks="MEM-1")


def record(world: World) -> Lines:
    """The turn after it is read in any case."""
    for host in HOSTS:
        for size, says, lacks in (
            (8_000_000, MONEY.quote, "Traceback"),
            (8_000_001, UTC.quote, MONEY.quote),
        ):
            path = transcript(world, MONEY.quote, UTC.quote, host=host)
            lines = path.read_text().splitlines()
            padded = [line.ljust(size - 1) if MONEY.quote in line else line for line in lines]
            path.write_text("".join(f"{line}\n" for line in padded))
            case = f"A record of {size:,} bytes, {host}"
            command = ["lingxi", "distill", "--dry-run", "--transcript", str(path)]
            yield _try(world, case, command, says=says, lacks=lacks)


def turn(world: World) -> Lines:
    for case, size, says, lacks in (
        ("A turn of 12,000 characters", 12_000, "the end", "[…]"),
        ("12,001, cut in the middle", 12_001, "[…]", "Traceback"),
    ):
        path = transcript(world, _padded(MONEY.quote, " and so on", size - 7) + "the end")
        command = ["lingxi", "distill", "--dry-run", "--transcript", str(path)]
        yield _try(world, case, command, says=says, lacks=lacks)


def rule_file(world: World) -> Lines:
    rules = "".join(f"- Always do so: {text}\n" for text in _made_up_rules(100))
    code = "\n# Example\n\n```\n" + "print('one more line of an example')\n" * 53_000 + "```\n"
    command = ["lingxi", "import", "AGENTS.md", "--no-model", "--yes"]
    world.file("AGENTS.md", _padded(rules + code, "\n", 2_000_001))
    yield _try(world, "A rule file past 2 MB, refused", command, says="2,000,000 bytes", code=1)
    world.file("AGENTS.md", _padded(rules + code, "\n", 2_000_000))
    yield _try(world, "A rule file of 2 MB, with 100 rules", command)
    expect(len(world.notes()) == 100, "each of its rules is imported")


def checked_file(world: World) -> Lines:
    world.cli("remember", MONEY.rule, "--forbid", r"float\(", "--block")
    world.file("a.py", _padded("x = float(y)\n", "total = compute(order)\n", 2_000_000))
    yield _try(world, "Checking a file of 2 MB", ["lingxi", "check", "a.py"], says="a.py", code=1)
    world.file("a.py", _padded("x = float(y)\n", "total = compute(order)\n", 2_000_001))
    yield _try(world, "A byte more, passed over", ["lingxi", "check", "a.py"], lacks=MONEY.rule)


def write(world: World) -> Lines:
    command, rules = ["lingxi", "write", "--payloads", "-"], iter(_made_up_rules(21_000))

    def payloads(count: int) -> str:
        check = {"forbid": r"float\(", "violating": "float(x)", "passing": "int(x)"}
        texts = (next(rules) for _ in range(count))
        return json.dumps([Lesson(text, text).payload(check=check) for text in texts])

    yield _try(
        world, "A write of 50", command, payloads(50), says='"matches_today": 0', lacks="null"
    )
    yield _try(world, "51, in brief", command, payloads(51), says='"matches_today": null')
    yield _try(
        world, "20 million characters", command, payloads(1).ljust(20_000_000), says="created"
    )
    too_long = payloads(1).ljust(20_000_001)
    yield _try(world, "One more, refused", command, too_long, says="in parts", code=1)
    yield _try(
        world, "A write of 10,001, refused", command, payloads(10_001), says="10,000", code=1
    )
    yield _try(world, "A write of 10,000", command, payloads(10_000), says="created")
    expect(len(world.notes()) == 10_102, "each accepted payload is a note, and no other")


def questions(world: World) -> Lines:
    for text in _made_up_rules(99):
        Questions(world.place).open(question=text)
    ask = ["lingxi", "ask", "--timeout", "0"]
    yield _try(world, "The 100th open question", [*ask, "Which port?"], says="Waiting for", code=1)
    yield _try(world, "The 101st, refused", [*ask, "Which name?"], says="open already", code=1)


CASES = (
    *(rule, note_file, store, hook_input, prompt, record, turn),
    *(rule_file, checked_file, write, questions),
)
