import json
import shlex
import subprocess
from pathlib import Path

import pytest

from lingxi_hooks.hosts.launcher import hook_command, hook_script
from tests.support.teacher import MONEY, RELATED
from tests.support.world import context_of

SAMPLES = Path(__file__).parents[1] / "hosts/samples"


@pytest.fixture(autouse=True)
def _money(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.configure(backend="none")
    world.cli("install")


def ask(world, session="s1"):
    return context_of(
        world.fire(world.payload("UserPromptSubmit", prompt=RELATED, session=session))
    )


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"{",
        b"[]",
        b"null",
        b"\xff\xfe",
        b"[" * 100_000,
        b" " * 17_000_000,
        b'{"hook_event_name": 7}',
    ],
    ids=lambda data: f"{data[:8]!r}-{len(data)}",
)
def test_a_broken_payload_exits_0_in_silence_even_without_the_shell_guard(world, data):
    script = hook_script(world.place.home)
    done = subprocess.run(
        [script, "--unknown"], input=data, capture_output=True, cwd=world.repo, env=world.env
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_huge_prompt_still_works(world):
    assert MONEY.rule in world.brief(f"{RELATED}\n" + "0 " * 3_000_000)


def test_every_real_payload_is_handled(world, host):
    for path in sorted(SAMPLES.glob(f"{host}-hooks/*.json")):
        fields = json.loads(path.read_text()) | {"cwd": world.repo}
        output = world.hook(fields.pop("hook_event_name"), host, **fields)
        assert set(output) <= {"hookSpecificOutput", "systemMessage"}
    assert not world.errors()


@pytest.mark.parametrize("kept", [0, 100, 9000])
def test_a_corrupt_index_heals_itself(world, kept):
    assert ask(world)
    (index,) = world.state.glob("index/*.db")
    data = index.read_bytes()
    index.write_bytes(data[:kept] + b"\x07" * (len(data) - kept))

    assert MONEY.rule in ask(world, "s2")


def test_a_corrupt_ledger_is_started_anew(world):
    assert ask(world)
    (world.state / "ledgers/s1.json").write_text("{")
    assert MONEY.rule in ask(world)


def test_a_read_only_store_still_delivers_and_doctor_names_it(world):
    if subprocess.run(
        ["sh", "-c", "unshare -rm true"], env=world.env, capture_output=True
    ).returncode:
        pytest.skip("no mount namespace can be made here")
    world.note("MEM-1", "Changed: " + MONEY.rule, MONEY.examples)
    state = shlex.quote(str(world.state))
    script = (
        f"mount --bind {state} {state} && mount -o remount,bind,ro {state} && "
        f"({hook_command('claude')}; lingxi doctor)"
    )

    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script],
        input=json.dumps(world.payload("UserPromptSubmit", prompt=RELATED)),
        cwd=world.repo,
        env=world.env,
        capture_output=True,
        text=True,
    )

    assert "Changed: " + MONEY.rule in done.stdout
    assert "is read-only" in done.stdout


def test_a_failure_shows_in_status(world):
    world.fire(b"{")
    assert "JSONDecodeError" in world.cli("status").out


def test_the_usual_path_imports_only_cheap_parts_of_the_standard_library(world):
    ask(world)
    script = hook_script(world.place.home)
    script.write_text(script.read_text().replace(" -IS ", " -IS -X importtime "))

    for event in ("UserPromptSubmit", "SessionStart", "PreToolUse", "PostToolUse", "Stop"):
        data = json.dumps(
            world.payload(event, prompt=RELATED, tool_name="Bash", tool_input={"command": "ls"})
        )
        done = subprocess.run([script], input=data, capture_output=True, text=True, env=world.env)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert ("sqlite3" in imported) == (event not in ("PostToolUse", "Stop"))
        assert ("re" in imported) == (event in ("UserPromptSubmit", "SessionStart"))
        assert not imported & {
            "typing",
            "pathlib",
            "dataclasses",
            "subprocess",
            "pydantic",
            "tomllib",
            "hashlib",
        }


def test_a_call_that_breaks_no_guard_needs_no_parser_and_no_git(world):
    world.note("MEM-1", MONEY.rule, check={"forbid": r"\bfloat\("})
    world.note("MEM-2", "Use uv.", check={"target": "command", "forbid": "^pip install"})
    ask(world)
    script = hook_script(world.place.home)
    script.write_text(script.read_text().replace(" -IS ", " -IS -X importtime "))

    for tool, given in [
        ("Bash", {"command": f"cd '{world.repo}' && ls"}),
        ("Write", {"file_path": "src/a.py", "content": "a = 1"}),
    ]:
        data = json.dumps(world.payload("PreToolUse", tool_name=tool, tool_input=given))
        done = subprocess.run([script], input=data, capture_output=True, text=True, env=world.env)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "lingxi_hooks.deliver.checks" in imported
        assert not imported & {"re", "subprocess", "lingxi_hooks.deliver.parts"}


def test_half_a_surrogate_pair_in_a_tool_call_is_read(world):
    world.note("MEM-1", "Branch first.", triggers={"command": "^git commit"})
    call = {"tool_name": "Bash", "tool_input": {"command": "git commit -m \ud83d"}}
    assert "Branch first." in str(world.fire(world.payload("PreToolUse", **call)))
