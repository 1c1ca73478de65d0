"""A store that the release wrote, after an upgrade in place and with no new `lingxi install`."""

import asyncio
import json
import os
import re
import tomllib
from datetime import date

import pytest
from mcp import Client, StdioServerParameters

from tests.support.teacher import MONEY, NOSE, RELATED, UTC
from tests.support.world import context_of
from tests.upgrade import story
from tests.upgrade.fixture import PAUSED, PLAIN, REPOSITORY, WORKTREE
from tests.upgrade.installation import HOOK_FILES, new_file, reply_of

FLOAT = "billing/vat.py", "vat = float(text)"
LEARNED = {story.LOGGING.rule, story.RETRIES.rule, story.SLUGS.rule, story.REQUEST}

needs_proc = pytest.mark.skipif(not os.path.isdir("/proc"), reason="workers are found by /proc")


def keys(value, path=""):
    if isinstance(value, dict):
        inner = (keys(item, f"{path}.{key}") for key, item in value.items())
        return {f"{path}.{key}" for key in value}.union(*inner)
    if isinstance(value, list):
        return set().union(*(keys(item, f"{path}[]") for item in value))
    return set()


def cut(new, old):
    """`new` without the keys that `old` lacks, since a release may add some."""
    if isinstance(new, dict) and isinstance(old, dict) and old:
        return {key: cut(new[key], old[key]) for key in new if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(cut, new, old))
    return new


def lost(old, new):
    """The records that are gone or changed."""
    return [record for record in old if all(cut(other, record) != record for other in new)]


def assert_same_records(lingxi, *arguments, folder=REPOSITORY):
    old, new = lingxi.before(*arguments, folder=folder), lingxi.now(*arguments, folder=folder)
    assert old
    assert (lost(old, new), len(new)) == ([], len(old))


def gist(reply):
    """What a hook decided, and the notes that it named, whatever the words around them."""
    permission = reply.get("hookSpecificOutput", {}).get("permissionDecision")
    for_the_agent = json.dumps(reply | {"systemMessage": ""})
    return permission or reply.get("decision"), set(re.findall(r"MEM-\w+", for_the_agent))


def rules(lingxi, folder=REPOSITORY):
    return {note["one_liner"] for note in lingxi.now("list", folder=folder)}


def extracted(api):
    """The known sentences that were sent for extraction, once for each time."""
    lessons = [MONEY, UTC, story.LOGGING, story.RETRIES, story.SLUGS, story.MARGINS]
    known = [lesson.quote for lesson in lessons] + list(story.FAILED.values())
    sent = [json.dumps(data["turns"]) for purpose, data in api.own if purpose == "extract"]
    return sorted(words for turns in sent for words in known if words in turns)


def private_words_sent(api):
    return [words for words in story.PRIVATE.values() if words in json.dumps(api.own_bodies)]


def test_every_note_opens_with_all_its_fields_and_counts(lingxi):
    notes = lingxi.before("list", "--all")
    assert {note["scope"] for note in notes} == {"project", "share", "local", "personal", "inbox"}
    assert {note["status"] for note in notes} == {"active", "superseded", "archived"}

    assert_same_records(lingxi, "list", "--all")
    for note in notes:
        old = lingxi.before("show", note["id"])
        assert cut(lingxi.now("show", note["id"]), old) == old


def test_uninstall_takes_back_all_that_the_release_registered(lingxi):
    repo = lingxi.world.repo
    registered = [repo / name for name in (".claude", ".codex", ".agents", ".mcp.json")]
    assert all(path.exists() for path in registered)
    before = rules(lingxi)

    lingxi.run("uninstall")

    assert [path for path in registered if path.exists()] == []
    assert rules(lingxi) == before


def test_an_export_holds_the_same_files(lingxi):
    ((header, old),) = [
        (header, old)
        for header, old in lingxi.recorded("reading")
        if header["arguments"] == ["export"]
    ]
    assert lost(old, lingxi.repeat(header)) == []


def test_the_same_notes_are_delivered_and_block(lingxi, host):
    decisions = set()
    for header, old in lingxi.recorded("hooks"):
        if header["host"] == host:
            folder = lingxi.world.folder / header["in"]
            new = lingxi.fire(host, header["event"], cwd=folder, **header["fields"])
            if header["event"] in ("SessionStart", "SubagentStart"):  # the summary names more
                assert gist(new)[1] >= gist(old)[1], header
                continue
            assert gist(new) == gist(old), header
            assert keys(old) == keys(new) - {".systemMessage"}, header  # the news comes sooner
            decisions.add(gist(new)[0])
    assert decisions == {None, "deny", "block"}
    assert lingxi.now("status")["errors"] == lingxi.before("status")["errors"]


def test_the_diff_check_finds_the_same_line(lingxi):
    old = lingxi.before("check")
    assert [hit["mode"] for hit in old] == ["block"]
    assert cut(lingxi.run("check", "--json", code=1).json, old) == old


@pytest.mark.parametrize("folder", [REPOSITORY, PLAIN, PAUSED])
def test_status_tells_the_same(lingxi, folder):
    """With the hooks' last firing, the last failure, the queue, the pause and today's cost."""
    old, new = lingxi.before("status", folder=folder), lingxi.now("status", folder=folder)
    del old["paid_by"]  # prose
    if date.today() != lingxi.values.today:
        del old["today"]
    assert cut(new, old) == old


def test_the_inbox_waits_and_can_be_decided(lingxi):
    assert_same_records(lingxi, "inbox")

    lingxi.now("inbox", "--publish", lingxi.ids[story.GUESS], "--publish", lingxi.ids[UTC.rule])

    published = {note["one_liner"] for note in lingxi.now("list", "--scope", "project")}
    assert {story.GUESS, UTC.rule} <= published


def test_questions_stay_open_or_answered(lingxi):
    assert_same_records(lingxi, "answer")
    asking = "ask", story.ANSWERED_QUESTION, "--timeout", "0"
    assert lingxi.now(*asking)["answer"] == story.ANSWER

    assert lingxi.now("answer", "2")["answer"] == "Postgres"
    assert lingxi.now("answer") == []


def test_the_history_is_whole(lingxi):
    assert_same_records(lingxi, "why", "--last", "500")
    everything = "log", "--last", "500"
    assert lost(lingxi.before(*everything), lingxi.now(*everything)) == []
    for name in lingxi.ids.values():
        # Laying the store out makes a commit of its own.
        old = [record for record in lingxi.before("history", name) if record["op"] != "commit"]
        assert lost(old, lingxi.now("history", name)) == []


def test_forgotten_and_superseded_notes_can_be_restored(lingxi):
    for rule in (story.FORGOTTEN, NOSE.rule):
        lingxi.world.cli("restore", lingxi.ids[rule])
    assert {story.FORGOTTEN, NOSE.rule} <= rules(lingxi)


def test_a_conversation_goes_on_with_its_waiver_its_notes_and_its_debts(lingxi):
    def act(session):
        return gist(
            lingxi.fire("claude", "PreToolUse", session=session, **new_file("claude", *FLOAT))
        )

    assert act("waived") == (None, set())
    assert act("working") == ("deny", {lingxi.ids[story.FLOATS]})
    brief = lingxi.fire("claude", "UserPromptSubmit", session="working", prompt=RELATED)
    assert gist(brief) == (None, set())
    owed = lingxi.fire("claude", "Stop", session="working")
    assert gist(owed) == ("block", {lingxi.ids[story.SUITE]})


def test_counting_goes_on_from_the_old_counts(lingxi):
    lingxi.fire("claude", "UserPromptSubmit", prompt=RELATED)
    lingxi.fire("claude", "PreToolUse", **new_file("claude", *FLOAT))

    assert lingxi.now("show", lingxi.ids[MONEY.rule])["usage"]["delivered"] == 2
    assert lingxi.now("show", lingxi.ids[story.FLOATS])["usage"]["guard_hits"] == 2


def test_an_agent_can_still_quote_what_the_release_heard(lingxi):
    payload = MONEY.payload(one_liner="Remove a feature flag in time.", evidence=[story.REQUEST])
    (reply,) = lingxi.world.write(payload, env={"CLAUDECODE": "1"})
    assert reply["action"] == "created"


def test_an_editor_draft_is_taken_up_again(lingxi):
    lingxi.world.cli("edit", lingxi.ids[story.SANDBOX], env={"EDITOR": "true"})
    assert lingxi.now("show", lingxi.ids[story.SANDBOX])["one_liner"] == story.DRAFTED


def test_the_task_is_still_vetted(lingxi):
    old = lingxi.before("vet")
    assert cut(lingxi.now("vet"), old) == old


def test_a_worktrees_rule_outlives_it(lingxi):
    world = lingxi.world
    assert_same_records(lingxi, "list", "--scope", "project", folder=WORKTREE)

    world.git("worktree", "remove", "--force", world.folder / WORKTREE)

    assert story.MIGRATIONS in rules(lingxi)


@needs_proc
def test_a_start_as_the_very_first_thing_tells_the_news_once(lingxi, host):
    off = {"LINGXI_BACKEND": "none"}
    reply = lingxi.fire(host, "SessionStart", source="startup", env=off)
    lingxi.settle()

    assert story.TONE in context_of(reply)
    assert UTC.rule in reply["systemMessage"]
    assert "3 to review" in reply["systemMessage"]
    again = lingxi.fire(host, "SessionStart", session="s2", source="startup", env=off)
    assert UTC.rule not in again.get("systemMessage", "")


def test_a_guard_as_the_very_first_thing_blocks(lingxi, host):
    reply = lingxi.fire(host, "PreToolUse", **new_file(host, *FLOAT))
    assert gist(reply) == ("deny", {lingxi.ids[story.FLOATS]})


def test_a_pause_holds_from_the_very_first_hook_until_it_is_ended(lingxi, api):
    folder = lingxi.world.folder / PAUSED
    assert lingxi.fire("claude", "SessionStart", cwd=folder, source="startup") == {}
    lingxi.world.cli("distill", cwd=folder, code=1)
    assert api.own == []

    lingxi.world.cli("resume", cwd=folder)
    lingxi.world.cli("distill", "--backfill", "--yes", cwd=folder)

    assert private_words_sent(api) == []
    reply = lingxi.fire("claude", "SubagentStart", cwd=folder, session="s2")
    assert story.SEEDS in context_of(reply)


@needs_proc
def test_every_registered_command_runs_without_a_failure(lingxi, host):
    world = lingxi.world
    events = json.loads((world.repo / HOOK_FILES[host]).read_text())["hooks"]
    named = set()
    for event in events:
        for command in lingxi.registered(host, event):
            payload = world.payload(event, prompt=RELATED, **new_file(host, *FLOAT))
            named |= gist(reply_of(world.start(command, payload)))[1]
    lingxi.settle()

    assert {lingxi.ids[rule] for rule in (story.TONE, MONEY.rule, story.FLOATS)} <= named
    assert lingxi.now("status")["errors"] == lingxi.before("status")["errors"]


@needs_proc
def test_many_hooks_and_commands_at_once_as_the_very_first_thing(lingxi, api):
    hosts, world = ["claude", "codex"] * 2, lingxi.world
    expected, hooks = [], []
    for number, host in enumerate(hosts):
        for event, fields, rule in (
            ("UserPromptSubmit", {"prompt": RELATED}, MONEY.rule),
            ("PreToolUse", new_file(host, *FLOAT), story.FLOATS),
            ("SessionStart", {"source": "startup"}, story.TONE),
        ):
            hooks.append(lingxi.spawn(host, event, session=f"{event}-{number}", **fields))
            expected.append({lingxi.ids[rule]})
    commands = [world.start("lingxi list --all --json", b"") for _ in range(2)]

    for hook, names in zip(hooks, expected, strict=True):
        assert gist(reply_of(hook))[1] >= names
    for command in commands:
        assert {note["id"] for note in reply_of(command)} >= set(lingxi.ids.values())
    lingxi.settle()
    assert extracted(api) == sorted([story.RETRIES.quote, story.SLUGS.quote])
    notes = [note["one_liner"] for note in lingxi.now("list", "--all")]
    assert sorted(notes) == sorted([*lingxi.ids, *LEARNED])
    assert_same_records(lingxi, "answer")
    assert lingxi.now("status")["errors"] == lingxi.before("status")["errors"]


def test_the_registered_server_answers_as_the_very_first_thing(lingxi, host):
    world = lingxi.world
    if host == "claude":
        entry = json.loads((world.repo / ".mcp.json").read_text())["mcpServers"]["lingxi"]
    else:
        settings = tomllib.loads((world.repo / ".codex/config.toml").read_text())
        entry = settings["mcp_servers"]["lingxi"]
    (world.bin / "lingxi").unlink()  # so that only the old launcher can be found
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=world.env, cwd=world.repo
    )

    async def talk():
        async with Client(server) as client:
            found = await client.call_tool("recall_taste", {"question": RELATED, "recipient": host})
            waiting = await client.call_tool("inbox", {})
            return [json.loads(result.content[0].text) for result in (found, waiting)]

    found, waiting = asyncio.run(talk())
    assert found["notes"][0]["one_liner"] == MONEY.rule
    assert lost(lingxi.before("inbox"), waiting) == []


def test_doctor_as_the_very_first_thing_finds_no_problem_and_git_sees_no_change(lingxi):
    changes = lingxi.world.git("status", "--porcelain")

    findings = lingxi.run("doctor", "--json").json

    assert [finding for finding in findings if finding["level"] == "problem"] == []
    assert lingxi.world.git("status", "--porcelain") == changes


@needs_proc
@pytest.mark.parametrize("by", ["worker", "command"])
def test_no_conversation_is_paid_for_twice(lingxi, api, by):
    def learn():
        if by == "worker":
            lingxi.fire("claude", "SessionStart", source="startup")
            lingxi.settle()
        else:
            lingxi.now("distill")

    learn()

    assert extracted(api) == sorted([story.RETRIES.quote, story.SLUGS.quote])
    assert [api.purposes.count(step) for step in ("extract", "adjudicate")] == [2, 3]
    compared = [data["arrived"] for purpose, data in api.own if purpose == "compare"]
    assert [len(notes) for notes in compared] == [1], "only the queued request, which is new"
    enriched = [data["notes"] for purpose, data in api.own if purpose == "enrich"]
    asked = {
        note["one_liner"] for notes in enriched for note in notes if "has_examples" not in note
    }
    assert asked <= LEARNED | {f"{story.ANSWERED_QUESTION} {story.ANSWER}"}
    assert private_words_sent(api) == []
    assert rules(lingxi) >= LEARNED
    queue = lingxi.now("status")["queue"]
    assert (queue["waiting"], len(queue["failed"])) == (0, 2)

    calls = len(api.own)
    learn()
    assert set(api.purposes[calls:]) <= {"enrich"}, "older notes get their gists a batch at a time"


def test_a_backfill_retries_the_failed_but_neither_the_done_nor_the_paused(lingxi, api):
    # A host that touches a transcript has it read again, and then only the turns' ids protect it.
    for path in lingxi.world.home.rglob("*done-c*.jsonl"):
        os.utime(path, (path.stat().st_atime, path.stat().st_mtime + 1))

    lingxi.now("distill", "--backfill", "--yes")

    unread = [story.RETRIES.quote, story.SLUGS.quote, *story.FAILED.values()]
    assert extracted(api) == sorted(unread)
    assert private_words_sent(api) == []
    assert lingxi.now("status")["queue"]["failed"] == []


@needs_proc
def test_a_folder_without_git_delivers_and_learns(lingxi, api):
    folder = lingxi.world.folder / PLAIN
    reply = lingxi.fire("claude", "PreToolUse", cwd=folder, **new_file("claude", "a.md", "color"))
    assert gist(reply)[0] == "deny"
    assert_same_records(lingxi, "list", "--all", folder=PLAIN)

    lingxi.fire("claude", "SessionStart", cwd=folder, source="startup")
    lingxi.settle()

    assert extracted(api) == [story.MARGINS.quote]
    assert rules(lingxi, PLAIN) == {story.TONE, story.SPELLING, story.FOOTNOTES, story.MARGINS.rule}
    assert lingxi.now("status", folder=PLAIN)["errors"] == []


@pytest.mark.parametrize("kind", ["reading", "changing"])
def test_every_json_output_keeps_its_keys(lingxi, kind):
    missing = {}
    for header, old in lingxi.recorded(kind):
        new = lingxi.repeat(header)
        assert type(new) is type(old), header
        # A request's schema, like its prompt, is a value that a release may change.
        if gone := {key for key in keys(old) - keys(new) if ".schema." not in f".{key}"}:
            missing[header["in"], *header["arguments"]] = gone
    assert missing == {}
