"""A rule's way from one person's correction to the rest of the team, in the real clients."""

import re

import pytest

from tests.exchange.test_agents_md import EXPORT, many_notes
from tests.support.clients import Clients, shell
from tests.support.teacher import MONEY, RELATED, UNRELATED
from tests.support.terminal import Terminal
from tests.support.world import World

OTHER = {"claude": "codex", "codex": "claude"}


@pytest.fixture
def join(world, tools, api):
    """Makes a person with a home of their own, and a clone of the team's bare remote."""
    remote, people = world.folder / "remote.git", []
    world.git("init", "-q", "--bare", remote)
    world.git("remote", "add", "origin", remote)

    def join(name):
        people.append(person := World(world.folder / name, tools))
        person.git("remote", "add", "origin", remote)
        person.git("fetch", "-q", "origin")
        person.git("checkout", "-q", "-B", "main", "origin/main")
        return person, Clients(person, api)

    yield join
    for person in people:
        person.settle()


def _with_its_warnings(terminal):
    """Codex only counts them on its screen, and shows them one at a time."""
    shown = terminal.screen
    counted = re.search(r"(\d+) warnings? · f2", shown)
    for number in range(1, int(counted[1]) + 1 if counted else 0):
        terminal.press("F2" if number == 1 else "Right")
        terminal.wait_for(f"· {number} of ")
        shown += terminal.screen
    return shown


def test_a_published_rule_is_reviewed_merged_and_reaches_the_team(world, clients, join, host):
    clients.install_hooks()
    world.file("AGENTS.md", "# The shop\n")
    world.cli(*EXPORT)
    world.commit()
    world.git("push", "-q", "origin", "main")
    mate, mates_clients = join("mate")
    mates_clients.install_hooks()
    mate.configure(backend="none")

    # What is learned stays with the author until they publish it, on a branch.
    world.configure(capture_scripted=True)
    clients.talk(host, f"stop. {MONEY.quote}")
    assert world.git("status", "--porcelain") == ""
    (note,) = world.notes()
    world.git("switch", "-q", "-c", "money")
    world.cli("inbox", "--publish", note["id"], "--no-quote")
    world.commit()
    world.git("push", "-q", "origin", "money")

    # The teammate reviews one note and one new rule in the section, without the author's words.
    mate.git("fetch", "-q")
    compared = ("diff", "main...origin/money")
    assert mate.git(*compared, "--", ".lingxi/memory").count("new file mode") == 1
    assert f"+- {MONEY.rule}" in mate.git(*compared, "--", "AGENTS.md")
    assert MONEY.quote not in mate.git(*compared)
    assert MONEY.rule not in mates_clients.talk(OTHER[host], RELATED)[0]

    mate.git("merge", "-q", "--no-ff", "-m", "Merge the rule", "origin/money")
    mate.cli(*EXPORT, "--check")
    mate.git("push", "-q", "origin", "main")

    # It is there from the start, and comes once more as a reminder.
    start, reminded = mates_clients.talk(OTHER[host], UNRELATED, RELATED)
    assert 0 < start.count(MONEY.rule) == reminded.count(MONEY.rule) - 1
    assert mate.git("status", "--porcelain") == ""
    assert not world.errors() + mate.errors()

    newcomer, bare_clients = join("newcomer")
    (newcomer.bin / "lingxi").unlink()
    assert (newcomer.repo / ".codex/hooks.json").is_file()
    first, _ = bare_clients.talk("codex", RELATED, script=[shell("codex", "ls")])
    assert first.count(MONEY.rule) == 1
    assert not (newcomer.home / ".lingxi").exists()
    assert not newcomer.state.exists()


def test_what_install_commits_shows_no_warning_where_nothing_is_installed(world, join):
    world.cli("install")
    world.cli("remember", MONEY.rule)
    world.cli(*EXPORT)
    world.commit()
    world.git("push", "-q", "origin", "main")
    newcomer, bare_clients = join("newcomer")
    (newcomer.bin / "lingxi").unlink()

    # Only its terminal shows what became of a hook or the MCP server.
    with Terminal(bare_clients, "codex") as terminal:
        assert MONEY.rule in terminal.say(RELATED)
        shown = _with_its_warnings(terminal).lower()

    assert [word for word in ("failed", "broken pipe", "lingxi") if word in shown] == []


def test_codex_reads_all_of_a_large_section_and_the_text_after_it(world, clients):
    marks = many_notes(world)
    world.file("AGENTS.md", "<!-- lingxi:start -->\n<!-- lingxi:end -->\n\nOur last line.\n")
    world.file("pkg0/AGENTS.md", "灵" * 2000 + "\n\nThe package's last line.\n")
    world.commit()
    world.cli(*EXPORT)

    (request,) = clients.talk("codex", "hello", cwd=world.repo / "pkg0")

    wanted = [*marks, "Our last line.", "The package's last line."]
    assert [text for text in wanted if text not in request] == []
