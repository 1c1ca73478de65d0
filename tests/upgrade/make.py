"""Have the release write a store, and keep it with the release's answers in format-1/.

python -m tests.upgrade.make

It needs the git history. Ids are random, so each run changes most of the fixture.
"""

import fcntl
import json
import re
import sqlite3
import stat
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.api import Api
from tests.support.teacher import MONEY, NOSE, PYTEST, RELATED, UNRELATED, UTC
from tests.support.transcripts import transcript
from tests.support.world import World, system_tools
from tests.upgrade import fixture, story
from tests.upgrade.fixture import PAUSED, PLAIN, REPOSITORY, WORKTREE
from tests.upgrade.installation import Installation, new_file, shell, unpack_release

FULL_NOTE = MONEY.payload(
    scene="Adding or calculating a monetary value",
    title="Money is integer cents",
    kind="constraint",
    content_type="domain",
    category="code-style",
    layer="L0+L1",
    l1_one_liner="金额必须精确。",
    rationale="Rounding drift once broke reconciliation.",
    alternatives=["Decimal columns"],
    counter_signals=["Exchange rates"],
    pattern_hint="exactness over convenience",
    tags=["money"],
    recipients=["claude", "codex"],
)
OPTIONS = "--option", "Redis", "--option", "Postgres"
TASK = {
    "title": "Order discounts",
    "goal": "An order can carry a discount.",
    "scope": [RELATED],
    "non_goals": ["Coupons"],
    "constraints": ["Old orders keep their totals"],
    "acceptance_criteria": ["A discount above the total returns 422"],
}


class User:
    """Uses the release until its store holds some of everything."""

    def __init__(self, lingxi, api):
        self.lingxi, self.world, self.api = lingxi, lingxi.world, api
        self.run, self.fire = lingxi.run, lingxi.fire
        self.ids = {}

    def remember(self, rule, *flags, **options):
        self.ids[rule] = self.run("remember", rule, "--json", *flags, **options).json["id"]

    def write(self, payload, **options):
        (reply,) = self.run("write", "--payloads", json.dumps([payload]), **options).json
        self.ids[payload["one_liner"]] = reply["id"]

    def wake_worker(self, host, **options):
        self.fire(host, "SessionStart", session=f"start-{host}", source="startup", **options)
        self.lingxi.settle()

    def install(self):
        self.world.configure(
            backend="openai",
            base_url=f"{self.api.url}/v1",
            model="scripted",
            interval_minutes=0,
            max_calls_per_day=90,
        )
        self.run("install", "--no-second-look")
        self.world.settings["second_look"] = False

    def write_notes(self):
        world = self.world
        world.file(".lingxi/config.toml", "lookback_days = 5\n")
        world.file("billing/total.py", "TOTAL = 0\n")
        world.file("api/orders.py", "ORDERS = []\n")
        world.file("CLAUDE.md", "- Never commit generated thumbnails.\n")
        self.write(FULL_NOTE)
        self.remember(story.FLOATS, "--path", "billing/**", "--forbid", r"\bfloat\(", "--block")
        self.remember(story.PIP, "--forbid-command", "^pip install")
        self.remember(story.SUITE, "--path", "api/**", "--require-command", "^pytest")
        self.remember(story.LICENCE, "--scope", "share")
        self.remember(story.TONE, "--scope", "personal", "--always")
        self.remember(story.SANDBOX, "--scope", "local")
        self.remember(story.FORGOTTEN)
        self.run("forget", self.ids[story.FORGOTTEN])
        self.write(NOSE.payload())
        self.write(PYTEST.payload(action="supersede", target=self.ids[NOSE.rule]))
        guess = {"scene": "Serving pages", "choice": story.GUESS, "one_liner": story.GUESS}
        self.write(guess | {"source": "remember"}, env={"CLAUDECODE": "1"})
        applied = [{"id": self.ids[MONEY.rule], "how": "The discount is in cents."}]
        self.run("task", "--write", json.dumps(TASK | {"memory_applied": applied}))

    def pull_rivals(self):
        """Only notes that arrive after the worker's first pass are compared."""
        self.wake_worker("claude")
        self.world.note("MEM-SQUASH", story.SQUASH.rule, ["merge the branch"], owner="release team")
        self.world.note("MEM-INTACT", story.HISTORY.rule, ["merge the branch"], confidence=0.95)
        self.world.commit()
        side = self.world.worktree()
        self.remember(story.MIGRATIONS, cwd=side)
        self.wake_worker("codex", cwd=side)

    def use_other_folders(self):
        plain, paused = self.world.folder / PLAIN, self.world.folder / PAUSED
        self.remember(story.SPELLING, "--forbid", r"\bcolor\b", "--block", cwd=plain)
        self.remember(story.FOOTNOTES, "--scope", "local", cwd=plain)
        self.fire("claude", "UserPromptSubmit", cwd=plain, prompt="cite the sources in footnotes")
        self.wake_worker("claude", cwd=plain)
        transcript(self.world, story.MARGINS.quote, cwd=plain, session="essay")
        self.remember(story.SEEDS, "--scope", "local", "--always", cwd=paused)
        self.run("pause", cwd=paused)
        self.talk_now("still", cwd=paused)

    def talk_now(self, name, **options):
        time.sleep(1.1)  # a turn's time is cut to whole seconds, and must lie within the pause
        transcript(self.world, story.PRIVATE[name], hours_ago=0, session=f"pause-{name}", **options)

    def learn(self):
        world = self.world
        turns = "round the refund", ("assistant", "I used a float."), MONEY.quote
        transcript(world, *turns, session="done-claude", hours_ago=6)
        transcript(world, UTC.quote, host="codex", session="done-codex", hours_ago=5)
        self.wake_worker("claude")

        for host, words in story.FAILED.items():
            transcript(world, words, host=host, session=f"failed-{host}", hours_ago=4)
        teacher, self.api.model = self.api.model, lambda *asked: "I would rather chat."
        for _ in range(3):
            self.run("distill", code=1)
        self.api.model = teacher

        # The newest conversation gets the one call that this run may make.
        transcript(world, story.LOGGING.quote, session="half-done", hours_ago=2)
        transcript(world, story.RETRIES.quote, session="waiting-claude", hours_ago=3)
        transcript(world, story.SLUGS.quote, host="codex", session="waiting-codex", hours_ago=3)
        world.configure(max_calls_per_run=1)
        self.run("distill")
        world.configure(max_calls_per_run=20)

    def work(self):
        fire, edit = self.fire, new_file("claude", "billing/tax.py", "rate = float(text)")
        fire("claude", "UserPromptSubmit", session="working", prompt=RELATED)
        fire("claude", "PreToolUse", session="working", **edit)
        fire("claude", "PostToolUse", session="working", **new_file("claude", "api/tax.py", "pass"))
        fire("codex", "PreToolUse", session="other", **shell("pip install rich"))
        waiver = f"waive {self.ids[story.FLOATS]}"
        fire("claude", "UserPromptSubmit", session="waived", prompt=waiver)
        self.world.start(self.lingxi.registered("claude", "Stop")[0], b"{").communicate()

        self.run("ask", story.ANSWERED_QUESTION, "--timeout", "0", "--anyway", code=1)
        self.run("answer", story.ANSWER)
        self.run("ask", story.OPEN_QUESTION, *OPTIONS, "--timeout", "0", "--anyway", code=1)
        editor = self.world.bin / "editor"
        editor.write_text("#!/bin/sh\nperl -pi -e 's/the sandbox/the test gateway/' \"$1\"\nfalse")
        editor.chmod(0o755)
        self.run("edit", self.ids[story.SANDBOX], env={"EDITOR": "editor"}, code=1)
        self.world.file("billing/fee.py", "FEE = float(2)\n")

    def pause(self):
        # Said before the pause began, so that only the ledger's mark protects it.
        marked = transcript(self.world, story.PRIVATE["marked"], session="pause-marked")
        self.run("pause")
        self.fire("claude", "Stop", session="pause-marked", transcript_path=str(marked))
        self.talk_now("here")
        self.run("resume")
        self.run("pause", "--everywhere")
        self.talk_now("everywhere", host="codex")
        self.run("resume")

    def leave_work(self):
        self.fire("claude", "UserPromptSubmit", session="asks", prompt=f"/remember {story.REQUEST}")
        self.fire("claude", "SessionEnd", session="asks")
        # With the worker's lock taken, a start leaves its mark and the queue stays as it is.
        with (self.world.state / "locks/worker").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            unattended = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
            self.fire("claude", "SessionStart", session="last", source="startup", env=unattended)


def reading_commands(lingxi):
    """Each with its folder."""
    ids = [note["id"] for note in lingxi.run("list", "--all", "--json").json]
    with_json = [
        ["list", "--all"],
        ["status"],
        ["inbox"],
        ["answer"],
        ["doctor"],
        ["log", "--last", "500"],
        ["why", "--last", "500"],
        ["recall", RELATED],
        ["recall", RELATED, "--explain"],
        ["recall", RELATED, "--intent", "vet"],
        ["task", RELATED],
        ["vet"],
        ["check"],
        ["init"],
        ["ask", story.ANSWERED_QUESTION, "--timeout", "0"],
        *([command, name] for name in ids for command in ("show", "history")),
    ]
    yield from ((REPOSITORY, [*arguments, "--json"]) for arguments in with_json)
    yield REPOSITORY, ["export"]
    yield REPOSITORY, ["export", "--format", "json", "--scope", "share"]
    yield WORKTREE, ["list", "--scope", "project", "--json"]
    for folder in (PLAIN, PAUSED):
        yield folder, ["list", "--all", "--json"]
        yield folder, ["status", "--json"]


def changing_commands(user):
    question = user.run("answer", "--json").json[0]["id"]
    waiting = str(next(user.world.home.rglob("waiting-claude.jsonl")))
    restated = MONEY.payload(one_liner="Refunds are integer cents too.", examples=[RELATED])
    second = TASK | {"title": "Gift cards"}
    for arguments in (
        ["distill", "--dry-run", "--transcript", waiting, "--json"],
        ["distill", "--transcript", waiting, "--json"],
        ["remember", "Name branches after their feature.", "--json"],
        ["write", "--payloads", json.dumps([restated])],
        ["import", "CLAUDE.md", "--yes", "--json"],
        ["inbox", "--keep", user.ids[story.GUESS], "--json"],
        ["ask", story.OPEN_QUESTION, *OPTIONS, "--timeout", "0", "--anyway", "--json"],
        ["answer", question, "Redis", "--json"],
        ["task", "--write", json.dumps(second)],
        ["vet", "2", "--json"],
    ):
        yield REPOSITORY, arguments


def events(host):
    """Each with its folder and its conversation."""
    prompts = [RELATED, UNRELATED, "schedule the nightly report", "create a module for coupons"]
    prompts += ["merge the branch", "write tests with nose or pytest", "cache the product pages"]
    prompts += [story.FORGOTTEN, story.SANDBOX, story.MIGRATIONS]
    for number, prompt in enumerate(prompts):
        yield REPOSITORY, "UserPromptSubmit", {"prompt": prompt, "session": f"{host}-{number}"}
    for folder, event, fields in (
        (REPOSITORY, "SubagentStart", {"agent_id": "explorer"}),
        (REPOSITORY, "PreToolUse", new_file(host, "billing/vat.py", "vat = float(text)")),
        (REPOSITORY, "PreToolUse", new_file(host, "charts/axis.py", "top = float(text)")),
        (REPOSITORY, "PreToolUse", shell("pip install rich")),
        (REPOSITORY, "PostToolUse", new_file(host, "api/vat.py", "pass")),
        (REPOSITORY, "Stop", {}),
        (REPOSITORY, "PostToolUse", new_file(host, "api/vat.py", "pass")),
        (REPOSITORY, "PostToolUse", shell("pytest")),
        (REPOSITORY, "Stop", {}),
        (WORKTREE, "UserPromptSubmit", {"prompt": story.MIGRATIONS}),
        (PLAIN, "UserPromptSubmit", {"prompt": "cite the sources in footnotes"}),
        (PLAIN, "PreToolUse", new_file(host, "draft.md", "the color of money")),
        (PAUSED, "SubagentStart", {"agent_id": "explorer"}),
    ):
        yield folder, event, fields | {"session": host}


def answers(lingxi, commands):
    for folder, arguments in commands:
        result = lingxi.run(*arguments, cwd=lingxi.world.folder / folder, code=None)
        lines = result.out.splitlines() if arguments == ["export"] else [result.out]
        text = "\n".join(rows(json.loads(line)) for line in lines)
        yield fixture.entry({"in": folder, "arguments": arguments, "code": result.code}, text)


def replies(lingxi):
    for host in ("claude", "codex"):
        for folder, event, fields in events(host):
            reply = lingxi.fire(host, event, cwd=lingxi.world.folder / folder, **fields)
            header = {"in": folder, "host": host, "event": event, "fields": fields}
            yield fixture.entry(header, rows(reply))


def rows(value):
    """JSON with each item of a list on a line of its own."""
    if isinstance(value, list) and value:
        return "[" + ",\n ".join(json.dumps(item, ensure_ascii=False) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def as_sql(path):
    with closing(sqlite3.connect(path)) as database:
        # A search table makes the tables behind it by itself.
        own = "sql NOT NULL AND name NOT GLOB 'search_*'"
        schema = database.execute(f"SELECT type, name, sql FROM sqlite_master WHERE {own}")
        statements = []
        for kind, name, sql in schema.fetchall():
            statements.append(f"{sql};")
            if kind == "table" and (held := database.execute(f"SELECT * FROM {name}").fetchall()):
                values = [f"({','.join(map(literal, row))})" for row in held]
                lines = ",\n".join(",".join(values[at : at + 6]) for at in range(0, len(held), 6))
                statements.append(f"INSERT INTO {name} VALUES\n{lines};")
    return "\n".join(statements)


def literal(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def stored_files(world, values, index):
    """The entries of each fixture file.

    An index records inodes, so no copy of it can be fresh. The one that `install` wrote, before
    there were notes, stands for them all: it has the release's name and tables, and is outdated.
    """
    tracked = world.git("ls-files", "-z").split("\0")[:-1]
    committed = [world.repo / name for name in tracked]
    conversations = fixture.transcripts(world)
    private = [world.repo / ".git/info/exclude"]
    for name in (REPOSITORY, WORKTREE):
        untracked = world.git("ls-files", "-zo", cwd=world.folder / name).split("\0")[:-1]
        private += [world.folder / name / path for path in untracked]
    homes = world.state, world.home / ".lingxi", world.folder / PAUSED / ".git/lingxi"
    for folder in (*homes, world.folder / PLAIN):
        private += [folder, *folder.rglob("*")]

    def entries(paths):
        for path in sorted(paths):
            status = path.lstat()
            header = {
                "path": str(path.relative_to(world.folder)),
                "age": values.age(str(status.st_mtime)),
            }
            mode = stat.S_IMODE(status.st_mode)
            if path.is_symlink():
                yield fixture.entry(header | {"kind": "link"}, str(path.readlink()))
            elif path.is_dir():
                if mode == 0o700 or not any(path.iterdir()):
                    yield fixture.entry(header | {"kind": "folder", "mode": f"{mode:o}"}, "")
            elif path in index:
                yield fixture.entry(header | {"kind": "sql"}, index[path])
            # Locks are empty, and made when needed.
            elif path.suffix != ".db" and path.parent.name != "locks":
                executable = {"mode": f"{mode:o}"} if mode & 0o100 else {}
                yield fixture.entry(header | executable, path.read_text("utf-8"))

    groups = {"committed": committed, "transcripts": conversations, "private": private}
    return {name: list(entries(paths)) for name, paths in groups.items()}


def make(folder, api):
    release = unpack_release(folder / "release")
    world = World(folder / "world", system_tools(folder / "tools"))
    lingxi = Installation(world, release)
    fixture.make_folders(world)
    user = User(lingxi, api)
    user.install()
    index = {path: as_sql(path) for path in world.state.glob("index/*.db")}
    user.write_notes()
    user.pull_rivals()
    user.use_other_folders()
    user.learn()
    user.work()
    user.pause()
    user.leave_work()

    values = fixture.Placeholders(lingxi, api, int(time.time()) + 1)
    values.note_stamps()
    files = stored_files(world, values, index)
    reading, changing = list(reading_commands(lingxi)), list(changing_commands(user))
    files["reading"] = list(answers(lingxi, reading))
    files["hooks"] = list(replies(lingxi))
    files["changing"] = list(answers(lingxi, changing))

    pages = (release / "docs/commands.md").read_text().split("\n## ")[1:]
    with_json = {page.split()[0] for page in pages if "`--json`" in page}
    missing = with_json - {arguments[0] for _, arguments in reading + changing}
    assert not missing, f"no answer is kept of {missing}"
    fixture.FOLDER.mkdir(exist_ok=True)
    for name, entries in files.items():
        text = values.hide("".join(entries))
        leaks = re.findall("|".join(map(re.escape, (folder.name, sys.prefix))), text)
        assert not leaks, f"{name} holds a path of this machine"
        (fixture.FOLDER / f"{name}.txt").write_text(text, "utf-8")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="lingxi-fixture-") as scratch, Api(story.teacher()) as model:
        make(Path(scratch).resolve(), model)
