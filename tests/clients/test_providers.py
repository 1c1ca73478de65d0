"""A conversation goes only to the provider that held it, or to the one that the user chose."""

import json
from dataclasses import replace

import pytest

from lingxi_hooks.state.conversation import ConversationRecord
from tests.support.api import Api
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, RELATED, WANTS_TESTS, Teacher
from tests.support.transcripts import transcript

LOCAL = '[model_providers.local]\nname = "l"\nbase_url = "{url}/v1"\nwire_api = "responses"\n'


@pytest.fixture
def other(world, clients):
    """A second provider, beside the default one."""
    world.configure(capture_scripted=True)
    with Api(Teacher(MONEY)) as other:
        yield other


def rules(world):
    return [note["one_liner"] for note in world.notes()]


def why_it_waits(world):
    (job,) = world.cli("status", "--json").json["queue"]["stuck"]
    assert job["why"] in " ".join(world.cli("status").out.split())
    return job["why"]


def add_a_profile(world, other):
    config = world.home / ".codex/config.toml"
    config.write_text(config.read_text() + LOCAL.format(url=other.url))
    (world.home / ".codex/local.config.toml").write_text('model_provider = "local"\n')


def route_the_repository(world, url, name="settings.local.json"):
    path = world.repo / ".claude" / name
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(settings | {"env": {"ANTHROPIC_BASE_URL": url}}))
    return path


def test_a_conversation_under_another_profile_waits_until_a_backend_is_chosen(
    world, clients, api, other
):
    add_a_profile(world, other)
    clients.install_hooks()

    clients.talk("codex", MONEY.quote, flags=["--profile", "local"])
    said = world.cli("distill").out

    assert (api.requests, api.own, rules(world)) == ([], [], [])
    assert "model_provider=local" in said
    assert "model_provider=local" in why_it_waits(world)
    world.configure(backend="openai", base_url=f"{other.url}/v1")
    world.cli("distill")
    assert (rules(world), api.own) == ([MONEY.rule], [])
    assert world.cli("status", "--json").json["queue"]["stuck"] == []


def test_the_second_look_takes_no_prompt_from_another_profile(world, clients, api, other):
    add_a_profile(world, other)
    world.note("MEM-1", MONEY.rule)
    world.configure(second_look=True)
    for flags, looks in ((["--profile", "local"], 0), ([], 1)):
        clients.talk("codex", "hello", flags=flags)
        path = max(
            (world.home / ".codex/sessions").rglob("*.jsonl"), key=lambda p: p.stat().st_mtime
        )
        fields = {"prompt": RELATED, "session": str(looks), "transcript_path": str(path)}
        world.fire(world.payload("UserPromptSubmit", **fields), "codex", "second-look")
        assert api.purposes.count("second_look") == looks


def test_a_profile_that_moves_the_default_provider_makes_its_conversations_wait(
    world, clients, api, other
):
    moved = f'[model_providers.mock]\nbase_url = "{other.url}/v1"\n'
    (world.home / ".codex/home.config.toml").write_text(moved)
    transcript(world, MONEY.quote, host="codex")
    world.cli("distill")
    assert api.own == []
    assert "profile=home" in why_it_waits(world)


def seen_by_the_hook(world, host):
    path = transcript(world, MONEY.quote, host=host, session="s1")
    world.configure(max_calls_per_run=0)
    world.fire(world.payload("SessionStart", session="s1"), host)
    world.settle()
    return path


def test_a_provider_whose_url_has_changed_does_not_get_what_the_old_one_held(
    world, clients, api, other
):
    config = world.home / ".codex/config.toml"
    usual = config.read_text()
    config.write_text(usual.replace(api.url, other.url))
    clients.install_hooks()
    world.configure(max_calls_per_run=0)
    clients.talk("codex", MONEY.quote)
    world.configure(max_calls_per_run=12)

    config.write_text(usual)
    world.cli("distill")
    assert api.own == []
    assert other.url in why_it_waits(world)

    config.write_text(usual.replace(api.url, other.url) + LOCAL.format(url=api.url))
    world.cli("distill")
    assert (rules(world), api.own) == ([MONEY.rule], [])


@pytest.mark.parametrize("folder", ["home", "repo"])
def test_a_url_that_was_taken_out_of_codexs_settings_is_still_known(world, other, api, folder):
    (world.home / ".codex/config.toml").unlink()
    (world.bin / "codex").unlink()
    config = getattr(world, folder) / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    url = other.url.replace("//", "//dev:hunter2hunter2@")
    config.write_text(f"\ufeffopenai_base_url = '{url}'\r\n")
    path = seen_by_the_hook(world, "codex")
    config.unlink()

    world.cli("distill", "--transcript", path)

    assert "openai_base_url=" in why_it_waits(world)
    assert "hunter2" not in world.stored_text()


def test_an_endpoint_that_took_over_before_the_end_counts_too(world, clients, api, other):
    path = seen_by_the_hook(world, "claude")
    world.env["ANTHROPIC_BASE_URL"] = other.url
    world.fire(world.payload("SessionEnd", session="s1"))
    world.settle()
    world.env["ANTHROPIC_BASE_URL"] = api.url
    world.configure(max_calls_per_run=12)

    world.cli("distill", "--transcript", path)

    assert api.own == []
    assert other.url in why_it_waits(world)


def test_the_repositorys_endpoint_reads_what_it_held(world, clients, api, other):
    clients.install_hooks()
    route_the_repository(world, other.url)
    clients.talk("claude", MONEY.quote)
    assert (rules(world), api.requests, api.own) == ([MONEY.rule], [], [])


def test_a_terminal_does_not_send_it_elsewhere_even_after_the_setting_has_gone(
    world, clients, api, other
):
    clients.install_hooks()
    settings = route_the_repository(world, other.url)
    world.configure(max_calls_per_run=0)
    clients.talk("claude", MONEY.quote)
    settings.unlink()
    world.configure(max_calls_per_run=12)

    world.cli("distill")

    assert (api.own, rules(world)) == ([], [])
    assert other.url in why_it_waits(world)


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_one_that_no_hook_saw_goes_by_the_repositorys_settings(world, clients, api, other, name):
    route_the_repository(world, other.url, name)
    transcript(world, MONEY.quote)

    offer = world.cli("init", "--read", "--json").json
    world.cli("distill", "--backfill", "--yes")

    assert (api.own, offer["past"]["conversations"]) == ([], 0)
    assert other.url in offer["past"]["obstacles"][0]


def test_one_whose_settings_lie_behind_a_link_out_of_the_repository_waits(world, clients, api):
    (world.repo / ".codex").symlink_to(world.file(world.folder / "mine/config.toml", "").parent)
    world.configure(max_calls_per_run=0)
    world.hook("SessionStart", "codex", session="s1")
    world.settle()
    transcript(world, MONEY.quote, host="codex", session="s1")
    world.configure(max_calls_per_run=12)

    world.cli("distill")

    assert api.own == []
    assert "outside the repository" in why_it_waits(world)


def test_the_users_settings_prevail_over_the_variables_that_held_it(world, clients, api, other):
    path = transcript(world, MONEY.quote, session="s1")
    with ConversationRecord.changing(world.place, "s1") as record:
        record.add_endpoint("claude", {"ANTHROPIC_BASE_URL": api.url})
    settings = {"env": {"ANTHROPIC_BASE_URL": other.url}}
    (world.home / ".claude/settings.json").write_text(json.dumps(settings))

    world.cli("distill", "--transcript", path)

    assert (api.own, other.own) == ([], [])


def test_one_run_with_another_endpoint_takes_no_earlier_conversation_there(
    world, clients, api, other
):
    clients.install_hooks()
    clients.talk("claude", "hello")
    transcript(world, MONEY.quote)
    world.configure(interval_minutes=0)
    world.env["ANTHROPIC_BASE_URL"] = other.url

    clients.talk("claude", "hello")

    assert other.own == []
    assert " or " in why_it_waits(world)


def test_a_model_of_another_maker_shows_that_it_was_held_elsewhere(world):
    path = transcript(world, MONEY.quote, ("assistant", "Done."))
    path.write_text(path.read_text().replace('"message": {', '"message": {"model": "qwen3", '))
    world.cli("distill", "--transcript", path)
    assert "model=qwen3" in why_it_waits(world)


def test_a_password_in_the_endpoint_is_not_stored(world):
    world.env["ANTHROPIC_BASE_URL"] = "https://dev:hunter2hunter2@gateway.example"
    world.fire(world.payload("SessionStart"))
    world.settle()
    assert "gateway.example" in world.stored_text()
    assert "hunter2" not in world.stored_text()


def test_a_habit_is_known_across_hosts_but_its_quotes_stay_with_each(world, clients, api):
    asked = (ASKS_FOR_TESTS, WANTS_TESTS)
    api.model = Teacher(*(replace(one, note={}, examples=MONEY.examples) for one in asked))
    transcript(world, "add refunds", ASKS_FOR_TESTS.quote, hours_ago=9)
    world.cli("distill")
    api.own.clear()
    transcript(world, "add coupons", WANTS_TESTS.quote, host="codex")

    world.cli("distill")

    (note,) = world.notes()
    assert note["evidence"] == [ASKS_FOR_TESTS.quote, WANTS_TESTS.quote]
    assert ASKS_FOR_TESTS.quote not in str(api.own)
