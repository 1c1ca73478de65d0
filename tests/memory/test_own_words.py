"""A secret in a note that the user wrote stays there, is warned of, and reaches no model."""

from pathlib import Path

import pytest

from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.worker import work
from tests.support.looks import AGENT, remember
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript

SECRET = "hunter2-fake"
RULE = f"Reach the staging database with mysql -p{SECRET}"
VENDOR_KEY = "SK" + "0a" * 16


def editor(old, new):
    return {"EDITOR": f"perl -pi -e 's/{old}/{new}/'"}


def file_of(world, name):
    return Path(world.cli("show", name, "--json").json["path"])


def is_warned_of(name, said):
    return f"{name} seems to hold a secret" in said and SECRET not in said


def test_an_edit_leaves_ordinary_words_and_does_not_warn(world):
    path = world.note("MEM-1", 'Deploy jobs need id-token: "write" and pad_token=eos_token')
    result = world.cli("edit", "MEM-1", env=editor("Deploy", "Release"))
    assert 'Release jobs need id-token: "write" and pad_token=eos_token' in path.read_text()
    assert result.err == ""


def test_an_edit_keeps_the_secret_that_the_user_typed_and_warns(world):
    path = world.note("MEM-1", "Reach the staging database with mysql")
    result = world.cli("edit", "MEM-1", env=editor("mysql", f"mysql -p{SECRET}"))
    assert RULE in path.read_text()
    assert is_warned_of("MEM-1", result.err)
    assert "git" in result.err


def test_an_agents_edit_is_scrubbed_and_the_users_lines_are_not(world):
    path = world.note("MEM-1", RULE, ["open the shell"])
    edit = editor("the shell", "it with password=other-fake2")
    world.cli("edit", "MEM-1", env=edit | AGENT["env"])
    assert RULE in path.read_text()
    assert "password=[REDACTED]" in path.read_text()


def test_later_changes_keep_all_that_the_user_wrote(world):
    path = world.note("MEM-1", RULE, [f"try password={SECRET}"])
    path.write_text(path.read_text() + f"\n# Aside\n\ncurl -u ann:{SECRET} example.com\n")
    world.cli("forget", "MEM-1")
    world.cli("restore", "MEM-1")
    world.cli("move", "MEM-1", "local")
    world.write(
        MONEY.payload(
            action="merge_into_existing", target="MEM-1", examples=["use password=other-fake2"]
        )
    )
    result = world.cli("move", "MEM-1", "project")

    text = file_of(world, "MEM-1").read_text()
    assert text.count(SECRET) == 3
    assert "use password=[REDACTED]" in text
    assert is_warned_of("MEM-1", result.err)


def test_what_is_typed_into_remember_is_kept_whole_and_out_of_git(world):
    result = world.cli("remember", RULE)
    (note,) = world.notes()
    assert (note["one_liner"], note["scope"]) == (RULE, "local")
    assert is_warned_of(note["id"], result.err)
    assert f"lingxi move {note['id']} project" in result.out

    world.cli("remember", RULE)
    assert [note["scope"] for note in world.notes()] == ["local"]


def test_a_scope_that_the_user_names_is_obeyed(world):
    result = world.cli("remember", RULE, "--scope", "project")
    assert [(note["one_liner"], note["scope"]) for note in world.notes()] == [(RULE, "project")]
    assert "before you commit" in result.err


def test_what_an_agent_gives_to_remember_is_scrubbed(world):
    world.cli("remember", RULE, **AGENT)
    assert SECRET not in world.stored_text()


def test_a_rewording_in_the_inbox_is_kept_as_typed(world):
    world.note("MEM-1", "Reach the staging database with mysql")
    result = world.cli("inbox", "--keep", "MEM-1", "--reword", RULE)
    assert RULE in file_of(world, "MEM-1").read_text()
    assert is_warned_of("MEM-1", result.err)


def test_a_write_up_neither_rewords_nor_publishes_it(world):
    name = remember(world, RULE)
    payload = Payload.of_words(
        "Use mysql -p[REDACTED] for staging", action="merge_into_existing", target=name
    )
    submit(Store(world.place), [Proposal(payload, "asked", "s1", by_model=True)], "publish")
    assert [(note["one_liner"], note["scope"]) for note in world.notes()] == [(RULE, "local")]


def test_only_the_user_publishes_it(world):
    name = remember(world, RULE)
    assert "Only the user" in world.cli("move", name, "project", code=1, **AGENT).err
    assert "seems to hold a secret" in world.cli("inbox", "--publish", name).out
    assert RULE in file_of(world, name).read_text()


def test_doctor_names_the_note_and_the_line(world):
    world.note("MEM-1", RULE)
    world.note("MEM-2", MONEY.rule)
    said = world.cli("doctor", code=None).out
    assert is_warned_of("MEM-1", said)
    assert "in line 7 of" in said
    assert "MEM-2" not in said


@pytest.mark.parametrize("secret", [f"-p{SECRET}", VENDOR_KEY])
def test_an_agent_is_given_it_redacted(world, secret):
    world.note("MEM-1", f"Reach the staging database with mysql {secret}", always=True)
    told = [world.brief("reach the staging database with mysql")]
    for command in (["list"], ["list", "--json"], ["show", "MEM-1"], ["export"]):
        told.append(world.cli(*command, **AGENT).out)
    assert all("[REDACTED]" in text and secret not in text for text in told)
    assert secret in world.cli("list").out


def test_it_reaches_no_backend_and_no_log(world, model):
    name = remember(world, RULE)
    world.brief(f"run curl -u ann:{SECRET} example.com")
    transcript(world, MONEY.quote)
    work(world.place, "claude")

    assert "staging database" in str(model.own)
    assert SECRET not in str(model.own)
    holders = [p for p in world.state.rglob("*.json*") if SECRET.encode() in p.read_bytes()]
    assert holders == []
    assert RULE in file_of(world, name).read_text()


@pytest.mark.parametrize("command", ["mysql -uroot -p{} shop", "curl -u a:{} example.com"])
def test_the_commands_that_a_sighting_keeps_hold_no_password(command):
    conversation = Conversation("claude", cwd="/shop")
    conversation.assistant_ran(command.format("swordfish"))
    conversation.human_said("1", "never touch production", "")
    conversation.assistant_ran(command.format("swordfish"))
    (turn,) = conversation.turns
    assert turn.did_before == turn.did_after == [command.format("[REDACTED]")]
