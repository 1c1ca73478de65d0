"""The Matrix channel, against a real Synapse."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from lingxi_hooks.review.questions import Questions
from lingxi_hooks.worker import work
from tests.cli.test_server import QUESTION, call
from tests.support.synapse import Room, Synapse
from tests.support.teacher import MONEY, UTC
from tests.support.world import until

pytestmark = pytest.mark.xdist_group("synapse")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Synapse(tmp_path_factory.mktemp("synapse"))
    server.start()
    yield server
    server.stop()


def use(world, room):
    token = world.file(world.folder / "token", room.bot["access_token"] + "\n")
    world.configure(
        backend="none",
        ask_seconds=60,
        matrix_token_command=f"cat '{token}'",
        matrix_homeserver_url=room.server.url,
    )
    world.configure(matrix_user_id=room.operator["user_id"], matrix_default_room=room.id)
    return room


@pytest.fixture
def room(world, server, monkeypatch):
    monkeypatch.chdir(world.repo)
    return use(world, Room(server))


def asking(world, question, **variables):
    command = ["lingxi", "ask", question, "--option", "red", "--option", "teal", "--timeout", "90"]
    return subprocess.Popen(
        command,
        env=world.env | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_an_agents_question_is_answered_by_the_user_alone_and_recalled_later(world, room):
    def from_the_phone():
        (question,) = until(lambda: room.posted("Which queue"))
        room.say("1", question, room.stranger)
        room.say("1")
        room.say("7", question)
        until(lambda: room.posted("no option 7"))
        room.say("> <@bot> Which queue\n\n2, always", question)

    with ThreadPoolExecutor() as pool:
        phone = pool.submit(from_the_phone)
        result = call("ask_operator", **QUESTION)
        phone.result()

    assert (result["status"], result["answer"]) == ("answered", "Postgres, always")
    assert call("ask_operator", **QUESTION)["status"] == "earlier_decision"
    assert "Postgres" in world.brief("which queue should the mailer use for receipts")
    assert room.bot["access_token"] not in world.stored_text()


def test_simultaneous_questions_get_their_own_answers_through_the_rate_limit(world, room, server):
    (world.home / ".lingxi/config.toml").unlink()
    variables = {
        "MATRIX_HOMESERVER_URL": server.url,
        "MATRIX_ACCESS_TOKEN": room.bot["access_token"],
    }
    variables |= {"MATRIX_USER_ID": room.operator["user_id"], "MATRIX_DEFAULT_ROOM": room.id}
    for number in range(8):
        Questions(world.place).open(question=f"Backlog {number}?")
    first, second = (
        asking(world, f"Colour of the {thing}?", **variables) for thing in ("logo", "door")
    )
    until(lambda: len(room.posted("Colour")) == 2)

    room.say("something darker", *room.posted("door"))
    room.say(room.posted("logo")[0]["content"]["body"][-9:-1] + " 2")

    assert [process.communicate(timeout=60)[0] for process in (first, second)] == [
        "teal\n",
        "something darker\n",
    ]
    assert len(room.posted("Backlog")) == 8
    assert " 429 " in (server.folder / "log").read_text()


def test_a_server_that_is_down_gives_a_clear_error_and_loses_no_question(world, room, server):
    waiting = asking(world, "Colour of the logo?")
    until(lambda: any(question.posted for question in Questions(world.place).all()))
    server.stop()
    try:
        error = world.cli("ask", "Colour of the door?", code=1).err
    finally:
        server.start()
    assert ("cannot be reached" in error, "is kept as Q-" in error) == (True, True)

    room.say("1", *room.posted("logo"))
    assert waiting.communicate(timeout=60)[0] == "red\n"
    work(world.place, "claude")
    room.say("blue", *room.posted("door"))
    work(world.place, "claude")
    assert world.cli("ask", "Colour of the door?").out == "blue\n"


def test_inbox_confirmations(world, room):
    world.write(MONEY.payload(), UTC.payload(), env={"CLAUDECODE": "1"})
    assert "2 notes waiting" in world.cli("inbox", "--matrix").out
    room.say("1", *room.posted(MONEY.rule))
    room.say("Reject", *room.posted(UTC.rule))

    assert "0 notes waiting" in world.cli("inbox", "--matrix").out
    assert [(note["one_liner"], note["scope"]) for note in world.notes()] == [
        (MONEY.rule, "project")
    ]


def test_a_time_out_a_wrong_token_and_an_encrypted_room_each_say_so(world, room, server):
    assert "stays open" in world.cli("ask", "Now?", "--timeout", "0.5", code=1).err
    assert (
        "M_UNKNOWN_TOKEN"
        in world.cli("ask", "Now?", env={"MATRIX_ACCESS_TOKEN": "wrong"}, code=1).err
    )
    use(
        world,
        Room(
            server,
            initial_state=[
                {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
            ],
        ),
    )
    assert "encrypted" in world.cli("ask", "Now?", code=1).err
