"""A client is asked what it supports, and for a model of its own vendor."""

import json
import shlex

import pytest

from lingxi_hooks import config
from lingxi_hooks.llm.clients import client_type
from tests.support.clients import binary
from tests.support.teacher import MONEY, UTC
from tests.support.transcripts import transcript


def distill(world, host, lesson=MONEY, **options):
    path = transcript(world, lesson.quote, host=host)
    return world.cli("distill", "--transcript", path, **options)


def without(world, host, *lacking):
    """The real client, as a release that neither lists nor takes these. Returns its calls' log."""
    log, program = world.folder / "calls", world.bin / host
    patterns = "|".join(lacking)
    program.unlink()
    program.write_text(f"""#!/bin/sh
for word; do case "$word" in {patterns}) echo "unknown: $word" >&2; exit 2;; esac; done
case "$*" in *--help|*"features list")
  echo asked >> {shlex.quote(str(log))}
  {shlex.quote(str(binary(host)))} "$@" | grep -vE -e '^ *({patterns})( |$)'; exit;;
esac
exec {shlex.quote(str(binary(host)))} "$@"
""")
    program.chmod(0o755)
    return log


@pytest.mark.parametrize(
    ("host", "lacking"),
    [
        ("claude", ["--safe-mode", "--effort"]),
        ("codex", ["sleep_tool"]),
        ("codex", ["goals", "agents.enabled=false"]),
    ],
)
def test_an_older_client_gets_only_what_it_knows(world, clients, host, lacking):
    without(world, host, *lacking)
    distill(world, host)
    assert len(world.notes()) == 1


def test_without_safe_mode_claude_code_still_loads_nothing_of_the_users(world, clients, api):
    without(world, "claude", "--safe-mode")
    ran, folder = world.folder / "ran", world.home / ".claude"
    (folder / "rules").mkdir(parents=True)
    for name in ("CLAUDE.md", "rules/one.md"):
        (folder / name).write_text("a marker")
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"echo > {ran}"}]}]}
    (folder / "settings.json").write_text(json.dumps({"hooks": hooks}))
    server = {"command": "/bin/sh", "args": ["-c", f"echo > {ran}"]}
    (world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"one": server}}))

    distill(world, "claude")

    assert "a marker" not in json.dumps(api.own_bodies)
    assert not ran.exists()


@pytest.mark.parametrize(("host", "flag"), [("claude", "--json-schema"), ("codex", "--ephemeral")])
def test_too_old_a_client_is_called_so(world, clients, api, host, flag):
    without(world, host, flag)
    said = distill(world, host, code=1).err
    assert f"too old: it lacks {flag}. Update it to {client_type(host).oldest_version}" in said
    assert api.own == []


def test_a_client_is_asked_again_only_when_it_has_changed(world, clients):
    log = without(world, "claude", "--unheard-of")
    distill(world, "claude")
    assert log.read_text() == "asked\n"

    without(world, "claude", "--effort")
    distill(world, "claude", UTC)
    assert log.read_text() == "asked\n" * 2


def test_codex_starts_no_mcp_server_whatever_its_name(world, clients):
    ran = world.folder / "ran"
    with (world.home / ".codex/config.toml").open("a") as file:
        for name in ("plain", "docs.internal", "a b=c"):
            file.write(f'[mcp_servers."{name}"]\ncommand = "/bin/sh"\n')
            file.write(f'args = ["-c", "echo > {ran}"]\nrequired = true\n')

    distill(world, "codex")

    assert (len(world.notes()), ran.exists()) == (1, False)


def configure(world, text):
    world.configure()
    config.user_file(world.place).write_text(text)


def test_one_vendors_model_is_not_asked_of_the_other(world, clients, api):
    world.configure(model="gpt-5.4-mini")
    distill(world, "claude")
    distill(world, "codex", UTC)
    assert "haiku" in api.own_bodies[0]["model"]
    assert api.own_bodies[-1]["model"] == "gpt-5.4-mini"


@pytest.mark.parametrize(
    ("settings", "capture", "second_look"),
    [
        ('model = "sonnet"', ["sonnet", ""], ["sonnet", ""]),
        (
            'model = "us.anthropic.claude-x"\nsecond_look_model = "o4-mini"',
            ["us.anthropic.claude-x", ""],
            ["us.anthropic.claude-x", "o4-mini"],
        ),
        ('model = "qwen3"', ["qwen3", "qwen3"], ["qwen3", "qwen3"]),
        (
            'model = "a"\nmodels.codex = "b"\nsecond_look_models.claude = "c"',
            ["a", "b"],
            ["c", "b"],
        ),
        ('models.claude = "gpt-oss"', ["gpt-oss", ""], ["gpt-oss", ""]),
    ],
)
def test_each_host_has_its_model(world, settings, capture, second_look):
    configure(world, settings)
    chosen = config.load(world.place)
    both = [client_type(name)(chosen) for name in ("claude", "codex")]
    assert [client.model() for client in both] == capture
    chosen.is_second_look = True
    assert [client.model() for client in both] == second_look


def test_a_chosen_backend_is_asked_for_any_model_and_the_variable_overrides(world, monkeypatch):
    configure(world, 'backend = "claude"\nmodels.claude = "opus"')
    monkeypatch.setenv("LINGXI_MODEL", "gpt-oss")
    assert client_type("claude")(config.load(world.place)).model() == "gpt-oss"
