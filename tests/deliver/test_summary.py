"""Every conversation and subagent starts knowing that each rule exists."""

import pytest

from tests.support.agent import Agent
from tests.support.looks import AGENT, file_of, lose_the_cache, remember
from tests.support.world import context_of

CENTS = "Store every amount of money as integer cents, because floats lose pennies in large sums."


def many(world, count, prefix="MEM-", *, gists=True, **keys):
    """Rules of about 150 bytes, which differ in several words."""
    rules = {}
    for n in range(count):
        thing = f"{prefix.lower()}thing{n}"
        gist = f"Keep {thing} apart from part{n}"
        rule = (
            f"Whenever you touch {thing}, keep it apart from part{n}, because mixing them "
            f"once broke release{n} and it took the team a whole week to find out why."
        )
        world.note(f"{prefix}{n}", rule, **({"gist": gist} if gists else {}), **keys)
        rules[gist] = rule
    return rules


def test_a_handful_of_rules_come_whole(world):
    rules = many(world, 5)
    summary = Agent(world).start()
    assert all(rule in summary for rule in rules.values())
    assert "lingxi recall" not in summary


@pytest.mark.parametrize("event", ["SessionStart", "SubagentStart"])
def test_fifty_rules_are_all_named_in_under_half_their_bytes(world, event):
    rules = many(world, 50)
    summary = context_of(world.hook(event))
    assert all(f"- {gist}\n" in summary for gist in rules)
    assert len(summary.encode()) < min(3000, len("".join(rules.values())) / 2)
    assert "lingxi recall" in summary


def test_a_note_without_a_gist_appears_whole_while_there_is_room(world):
    many(world, 40)
    world.note("MEM-CENTS", CENTS, title="Money")
    assert CENTS in Agent(world).start()


def test_without_gists_or_room_titles_and_first_words_stand_in(world):
    many(world, 30, gists=False)
    world.note("MEM-CENTS", CENTS * 9, title="Money in cents")
    summary = Agent(world).start()
    assert all(f"mem-thing{n}," in summary for n in range(30))
    assert "- Money in cents\n" in summary


def test_a_title_that_names_what_is_forbidden_does_not_stand_in(world):
    many(world, 30, gists=False)
    world.note("MEM-PUSH", "Never force-push to main. " * 20, title="Force-push to main")
    summary = Agent(world).start()
    assert "- Never force-push to main." in summary
    assert "- Force-push" not in summary


def test_notes_that_something_else_will_bring_give_way_first_and_then_the_narrow(world):
    broad = many(world, 10, "B-")
    narrow = many(world, 10, "N-", content_type="troubleshooting")
    brought = many(world, 10, "P-", paths=["src/**"])
    world.configure(start_bytes=700)
    summary = Agent(world).start()
    named = [len([gist for gist in kind if gist in summary]) for kind in (broad, narrow, brought)]
    assert named[0] == 10 > named[1] > named[2] == 0
    assert f"and {30 - sum(named)} more" in summary
    assert len(summary.encode()) <= 700


def test_with_no_bytes_only_the_notes_that_always_apply_are_sent(world):
    world.note("MEM-TONE", "Be brief.", always=True)
    world.note("MEM-CENTS", CENTS)
    world.configure(start_bytes=0)
    assert Agent(world).start().splitlines()[1:] == ["- Be brief. (MEM-TONE)"]


def test_it_comes_again_after_compaction_but_not_on_resuming(world):
    world.note("MEM-CENTS", CENTS)
    agent = Agent(world)
    assert CENTS in agent.start()
    assert not agent.start("resume")
    assert CENTS in agent.start("compact")


def test_it_does_not_count_as_a_reminder(world):
    world.note("MEM-CENTS", CENTS, paths=["billing/**"])
    agent = Agent(world)
    agent.start()
    assert CENTS in agent.writes("billing/sum.py")


def test_a_rule_in_the_hosts_own_file_is_left_out_of_the_summary_only(world):
    world.note("MEM-CENTS", CENTS, paths=["billing/**"])
    world.file("CLAUDE.md", f"- {CENTS}\n")
    agent = Agent(world)
    assert not agent.start()
    assert CENTS in agent.writes("billing/sum.py")


def test_a_rule_learned_since_comes_with_the_next_prompt_once(world):
    world.note("MEM-OLD", "Name branches after their ticket.")
    agent = Agent(world)
    agent.start()
    world.note("MEM-CENTS", CENTS)
    assert agent.hears("thanks").splitlines()[1:] == [f"- {CENTS} (MEM-CENTS)"]
    assert not agent.hears("thanks")


def test_a_touched_file_or_a_lost_cache_is_no_news(world):
    path = world.note("MEM-CENTS", CENTS)
    agent = Agent(world)
    agent.start()
    path.write_text(path.read_text() + "\n")
    lose_the_cache(world)
    assert not agent.hears()


def test_a_reversal_of_a_rule_in_the_summary_says_what_it_replaces(world):
    world.note("MEM-OLD", "Indent with tabs.")
    agent = Agent(world)
    agent.start()
    world.note("MEM-NEW", "Indent with four spaces.", supersedes=["MEM-OLD"])
    assert "In place of MEM-OLD: Indent with four spaces." in agent.hears()


@pytest.mark.parametrize("reminded", [False, True])
def test_an_agent_that_knows_a_rule_is_told_once_that_it_was_forgotten(world, reminded):
    world.note("MEM-TABS", "Indent with tabs, everywhere.", gist="Use tabs", paths=["src/**"])
    agent = Agent(world)
    agent.start()
    if reminded:
        assert "tabs" in agent.reads("src/app.py")

    world.cli("forget", "MEM-TABS")

    assert agent.hears().splitlines()[1:] == ['- Withdrawn from this memory: "Use tabs" (MEM-TABS)']
    assert not agent.hears()
    later = Agent(world, "s2")
    assert not later.start() + later.hears()
    world.cli("restore", "MEM-TABS")
    assert "Indent with tabs, everywhere." in agent.hears()


@pytest.mark.parametrize(
    ("other", "keys"),
    [("Indent with four spaces.", {"supersedes": ["MEM-TABS"]}), ("Indent with tabs.", {})],
    ids=["a reversal", "a duplicate"],
)
def test_a_rule_that_stands_again_comes_with_the_withdrawal(world, other, keys):
    world.note("MEM-TABS", "Indent with tabs.", confidence=0.8)
    world.note("MEM-OTHER", other, confidence=0.9, **keys)
    world.note("MEM-UTC", "Store times in UTC.")
    agent = Agent(world)
    assert "MEM-TABS" not in agent.start()

    world.cli("forget", "MEM-OTHER")

    assert agent.hears().splitlines()[1:] == [
        f'- Withdrawn from this memory: "{other}" (MEM-OTHER)',
        "- Indent with tabs. (MEM-TABS)",
    ]
    assert not agent.hears()


def test_a_gist_does_not_outlive_the_wording_that_it_was_written_for(world):
    name = remember(world, "Indent with tabs.", "--gist", "Tabs", "--scope", "local")
    path = world.repo / world.cli("show", name, "--json").json["path"]
    path.write_text(path.read_text().replace("with tabs", "with spaces"))
    assert world.cli("show", name, "--json").json["gist"] == ""
    path.write_text(path.read_text().replace("Tabs", "Spaces"))
    assert world.cli("show", name, "--json").json["gist"] == "Spaces"


def test_nor_does_it_in_a_teammates_clone(world):
    name = remember(world, "Always squash merges.", "--gist", "Always squash")
    path = file_of(world, name)
    path.write_text(path.read_text().replace("Always squash merges", "Never squash merges"))
    world.commit()
    world.git("clone", "-q", world.repo, clone := world.folder / "clone")
    assert [note["gist"] for note in world.notes(cwd=clone)] == [""]


def test_a_rule_that_returns_to_its_first_wording_is_told_again(world):
    world.note("MEM-1", "Indent with tabs.", paths=["*.py"])
    agent = Agent(world)
    agent.start()
    agent.writes("a.py")
    for rule in ("Indent with spaces.", "Indent with tabs."):
        world.note("MEM-1", rule, paths=["*.py"])
        assert rule in agent.hears()


def test_a_rule_that_may_lean_on_its_paths_is_shown_with_them(world):
    world.note("MEM-1", "Do not edit these by hand.", paths=["gen/**"])
    assert "by hand. (MEM-1) [gen/**]" in Agent(world).start()


def test_a_muted_note_stays_in_the_summary_and_is_otherwise_silent(world):
    flags = ["--path", "src/**", "--on-command", "^git push", "--require-command", "pytest"]
    name = remember(world, CENTS, *flags, "--forbid", "float")
    assert "Only the user" in world.cli("mute", name, code=1, **AGENT).err
    world.cli("mute", name)
    agent = Agent(world)
    assert CENTS in agent.start()
    assert not agent.hears("store the amount of money as integer cents")
    assert not agent.writes("src/a.py", "float(x)")
    assert not agent.is_held("git push")
    assert not agent.stops()
    assert "[muted]" in world.cli("list").out
    world.cli("unmute", name)
    assert CENTS in agent.is_held("git push")


def test_muting_lifts_no_block(world):
    name = remember(world, "Never force-push.", "--forbid-command", "push --force", "--block")
    assert "still blocks" in world.cli("mute", name).out
    assert "Never force-push" in Agent(world).is_held("git push --force")
