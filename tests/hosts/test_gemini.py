"""Where Gemini CLI differs from the other hosts."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.instructions import Instructions
from lingxi_hooks.state.logs import Delivery, Heard
from tests.support.gemini import log_typed
from tests.support.teacher import MONEY, RELATED
from tests.support.transcripts import transcript
from tests.support.world import context_of

SAMPLES = Path(__file__).parent / "samples"
RULE = "Keep every amount in cents."
TYPED = [
    "add a discount field",
    "/remember never use floats for money",
    "look at @notes.txt and set up tests",
]


@pytest.fixture
def folder(world):
    return world.home / ".gemini/tmp/shop"


@pytest.fixture
def fire(world, folder):
    """Fires an event at each of the registrations, and returns the replies that say something."""
    world.configure(backend="none")
    times = itertools.count()

    def fire(event, registrations=((), ("user",)), **fields):
        path = folder / "chats/session-1.jsonl"
        fields |= {"timestamp": str(next(times)), "transcript_path": str(path)}
        replies = [world.hook(event, "gemini", arguments=one, **fields) for one in registrations]
        assert not world.errors()
        (reply,) = list(filter(None, replies)) or [{}]
        return reply

    return fire


def write(text):
    return {"tool_name": "write_file", "tool_input": {"file_path": "a.py", "content": text}}


def run(command):
    return {"tool_name": "run_shell_command", "tool_input": {"command": command}}


def sample(name, **changes):
    payload = json.loads((SAMPLES / f"gemini-hooks/{name}.json").read_text())
    return hosts.read_event(payload | changes, ["gemini"])


def given(world):
    return [one.id for delivery in Delivery.read(world.place) for one in delivery.given]


def test_a_reminder_comes_with_the_result_and_counts_only_then(world, fire):
    world.note("MEM-1", RULE, paths=["*.py"])

    assert fire("BeforeTool", **write("refused")) == {}
    assert fire("BeforeTool", **write("x = 1")) == {}
    assert given(world) == []
    assert RULE in context_of(fire("AfterTool", **write("x = 1")))
    assert given(world) == ["MEM-1"]
    assert "gemini  (after a tool call)" in world.cli("why").out


def test_a_warning_is_about_the_file_as_it_was_and_only_about_a_call_that_ran(world, fire):
    world.cli("remember", RULE, "--forbid", r"float\(")

    fire("BeforeTool", **write("refused = float(y)"))
    fire("BeforeTool", **write("x = int(y)"))
    assert "goes against" not in context_of(fire("AfterTool", **write("x = int(y)")))

    fire("BeforeTool", **write("x = float(y)"))
    world.file("a.py", "x = float(y)")
    assert "In a.py: x = float(y)" in context_of(fire("AfterTool", **write("x = float(y)")))


def test_a_postponed_warning_keeps_no_secret(world, fire):
    world.cli("remember", RULE, "--forbid-command", "^deploy")
    token = "ghp_" + "a1B2c3" * 6

    fire("BeforeTool", **run(f"deploy {token}"))

    assert "deploy" in (world.state / "ledgers/s1.json").read_text()
    assert token not in world.stored_text()


def test_a_held_call_runs_when_it_is_tried_again_and_a_blocked_one_does_not(world, fire):
    world.cli("remember", RULE, "--on-command", "^make release")
    world.cli("remember", "Never wipe", "--forbid-command", "^wipe", "--block")

    held = [fire("BeforeTool", **run("make release")).get("decision") for _ in range(2)]
    blocked = [fire("BeforeTool", **run("wipe")).get("decision") for _ in range(2)]

    assert (held, blocked) == (["deny", None], ["deny", "deny"])


def test_a_trigger_names_an_mcp_tool_as_for_any_host(world, fire):
    world.cli("remember", RULE, "--on-tool", "mcp__linear__*")
    context = {"server_name": "linear", "tool_name": "save_issue"}

    reply = fire("BeforeTool", tool_name="mcp_linear_save_issue", mcp_context=context)

    assert RULE in reply["reason"]


@pytest.mark.parametrize("others", ["", "Another hook's reason.\n"])
def test_what_is_owed_comes_back_as_a_prompt_that_is_not_the_users(world, fire, others):
    world.cli("remember", "Run the zorb tests", "--require-command", "^zorb")
    fire("BeforeTool", **write("x"))
    fire("AfterTool", **write("x"))

    reason = fire("AfterAgent", prompt="write it")["reason"]

    assert "No command matching" in reason
    assert "gemini  (at the finish)" in world.cli("why").out
    assert fire("BeforeAgent", prompt=others + reason) == {}
    assert Heard.read(world.place) == []


def test_another_hooks_reason_is_known_by_the_interfaces_warning(world, fire, folder):
    log_typed(folder, "s1", "write it")
    warning = {"type": "warning", "content": "Agent execution blocked: Always lint."}
    (folder / "chats").mkdir()
    (folder / "chats/session-1.jsonl").write_text(json.dumps(warning) + "\n")

    fire("BeforeAgent", prompt="Always lint.")

    assert Heard.read(world.place) == []


def test_the_hooks_context_and_referenced_files_are_not_the_prompt():
    assert sample("BeforeAgent-reference").prompt == "never use floats, see @notes.txt"


@pytest.mark.parametrize("logged_as", ["s1", "the one before /clear"])
@pytest.mark.parametrize(
    ("typed", "sent", "skill"),
    [
        (f"/remember {RULE}", RULE, "remember"),
        ("/inbox", "Use the skill inbox", "inbox"),
        ("/quit", RULE, ""),
    ],
)
def test_a_skills_name_is_found_in_the_log(world, fire, folder, logged_as, typed, sent, skill):
    log_typed(folder, logged_as, "hello", typed)
    (folder / "chats").mkdir()
    (folder / "chats/session-1.jsonl").write_text('{"startTime": "2020-01-01T00:00:00Z"}\n')

    fire("BeforeAgent", prompt=sent)

    assert [heard.skill for heard in Heard.read(world.place)] == [skill]


def test_only_its_interface_is_attended(folder):
    event = sample("AfterAgent", transcript_path=str(folder / "chats/session-1.jsonl"))
    log_typed(folder, "an earlier one", "hello")
    assert not event.attended

    log_typed(folder, event.session, "hello")
    assert event.attended


def test_its_results_tell_failures_and_answers():
    failed = sample("AfterTool-run_shell_command-failed")

    assert (failed.failure, failed.action().cwd) == ("no such table", "/home/dev/shop/.agents")
    assert sample("AfterTool-run_shell_command").failure is None
    assert sample("AfterTool-replace").failure is None
    assert sample("AfterTool-replace", tool_response={"error": {"message": "no"}}).failure == ""
    assert sample("AfterTool-ask_user").answers() == ["pytest"]


def test_the_brief_does_not_count_on_a_second_look(world, fire):
    world.write(MONEY.payload())
    world.cli("install", "--host", "gemini", "--second-look")
    settings = (world.repo / ".gemini/settings.json").read_text()
    groups = json.loads(settings)["hooks"].values()

    assert "second-look" not in settings
    assert {hook["timeout"] for (group,) in groups for hook in group["hooks"]} == {3000, 10_000}
    assert MONEY.rule in context_of(fire("BeforeAgent", prompt=RELATED))


def test_a_conversation_in_its_interface_yields_what_was_typed(folder):
    log_typed(folder, "any", *TYPED)
    (folder / "chats").mkdir()
    path = shutil.copy(SAMPLES / "gemini/tui-skill-question.jsonl", folder / "chats")

    turns = transcripts.read(Path(path)).turns

    assert [(turn.skill, turn.question, turn.text, turn.scripted) for turn in turns] == [
        ("", "", TYPED[0], False),
        ("remember", "", "never use floats for money", False),
        ("", "", TYPED[2], False),
        ("", "Which runner?", "pytest", False),
    ]
    assert turns[0].did_after == ["echo fine"]


def test_a_headless_conversation_is_scripted():
    conversation = transcripts.read(SAMPLES / "gemini/headless-tools-resume.jsonl")

    assert conversation.cwd == "/home/dev/shop"
    assert [(turn.text, turn.scripted, turn.edited) for turn in conversation.turns] == [
        ("add a discount field", True, []),
        ("never use floats, see @notes.txt", True, ["a.py"]),
    ]


def test_a_rewind_abandons_turns_and_a_hooks_reason_repeats_none(world):
    path = transcript(world, "first", "second", host="gemini", session="s")
    reason = {"content": [{"text": "Always lint."}], "displayContent": [{"text": "second"}]}
    with path.open("a") as file:
        print(json.dumps({"id": "r", "type": "user"} | reason), file=file)
        print(json.dumps({"$rewindTo": "s-1"}), file=file)

    conversation = transcripts.read(path)

    assert [turn.text for turn in conversation.turns] == ["first"]
    assert [turn.text for turn in conversation.abandoned] == ["second"]


def test_its_conversations_wait_for_a_backend_and_status_says_so(world, api):
    transcript(world, f"stop. {MONEY.quote}", host="gemini")

    world.cli("distill", code=None)

    assert "Gemini CLI cannot serve as a backend" in world.cli("status").out
    world.configure(backend="openai", base_url=f"{api.url}/v1")
    world.cli("distill")
    assert [note["one_liner"] for note in world.notes("--all")] == [MONEY.rule]


def test_its_settings_keep_their_comments(world):
    text = '{\n  // Ours.\n  "ui": {"theme": "Dracula"} // for now\n}\n'
    path = world.file(".gemini/settings.json", text)

    world.cli("install", "--host", "gemini")
    assert all(part in path.read_text() for part in ("// Ours.", "// for now", "BeforeTool"))

    world.cli("uninstall", "--host", "gemini")
    assert path.read_text() == text


@pytest.mark.parametrize(("gone", "stays"), [("gemini", "codex"), ("codex", "gemini")])
def test_the_skills_that_it_shares_stay_for_the_other_host(world, gone, stays):
    for host in (gone, stays):
        world.cli("install", "--host", host)

    world.cli("uninstall", "--host", gone)
    assert (world.repo / ".agents/skills/remember/SKILL.md").exists()

    world.cli("uninstall", "--host", stays)
    assert not (world.repo / ".agents").exists()


def test_an_instruction_file_does_not_count_where_its_name_is_set(world):
    world.file("GEMINI.md", f"- {RULE}\n")
    world.file(".gemini/settings.json", '{"context": {"fileName": "AGENTS.md"}}')

    assert not Instructions(world.place, hosts.load("gemini"), str(world.repo)).contain(RULE)


def test_our_reason_repeats_no_request_whose_words_it_happens_to_hold(world):
    path = transcript(world, "run the tests", host="gemini")
    reason = sample("AfterAgent").continuation("- Always run the tests")["reason"]
    record = {"content": [{"text": reason}], "displayContent": [{"text": "run the tests"}]}
    path.write_text(path.read_text() + json.dumps({"id": "r", "type": "user"} | record))

    assert [turn.text for turn in transcripts.read(path).turns] == ["run the tests"]
