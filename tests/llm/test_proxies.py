"""Loopback is reached directly. The proxies here are scripted servers on loopback too."""

import json
import socket
import threading

import pytest

from lingxi_hooks.llm import proxies
from tests.support.api import Api, Status
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript

SDKS = pytest.mark.parametrize("backend", ["anthropic", "openai"], indirect=True)
ELSEWHERE = "http://model.invalid"


@pytest.fixture
def proxy():
    with Api(lambda *asked: Status(502)) as proxy:
        yield proxy


def distill(world, **options):
    return world.cli("distill", "--transcript", transcript(world, MONEY.quote), **options)


@pytest.mark.parametrize(
    "variables",
    [
        {"HTTP_PROXY": "http://{}"},
        {"http_proxy": "http://{}", "https_proxy": "http://{}", "no_proxy": "corp.invalid"},
        {"ALL_PROXY": "socks5://{}"},
        {"HTTP_PROXY": "http://{}", "NO_PROXY": "*"},
    ],
)
def test_loopback_never_goes_through_a_proxy(world, backend, proxy, variables):
    address = proxy.url.removeprefix("http://")
    distill(world, env={name: value.format(address) for name, value in variables.items()})
    assert (len(world.notes()), proxy.own) == (1, [])


def test_nor_through_one_in_claude_codes_settings(world, clients, proxy):
    (world.home / ".claude").mkdir(exist_ok=True)
    variables = {"HTTP_PROXY": proxy.url, "NO_PROXY": "corp.invalid", "no_proxy": "corp.invalid"}
    (world.home / ".claude/settings.json").write_text(json.dumps({"env": variables}))
    distill(world)
    assert (len(world.notes()), proxy.own) == (1, [])


@SDKS
def test_another_server_is_still_reached_through_the_proxy(world, api, backend):
    world.configure(base_url=ELSEWHERE)
    distill(world, env={"HTTP_PROXY": api.url})
    assert len(world.notes()) == 1


@SDKS
def test_a_socks_proxy_is_spoken_to(world, backend):
    world.configure(base_url=ELSEWHERE)
    greetings = []

    def turn_away():
        with server.accept()[0] as connection:
            greetings.append(connection.recv(3))
            connection.sendall(b"\x05\xff")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=turn_away, daemon=True).start()
        url = f"socks5://127.0.0.1:{server.getsockname()[1]}"
        assert "cannot be reached" in distill(world, env={"ALL_PROXY": url}, code=1).err
    assert greetings == [b"\x05\x01\x00"]


@SDKS
def test_a_proxy_that_cannot_be_used_is_named(world, backend, proxy):
    world.configure(base_url=ELSEWHERE)
    url = proxy.url.replace("http", "socks4")
    assert "ALL_PROXY" in distill(world, env={"ALL_PROXY": url}, code=1).err


def test_loopback_is_known_in_each_spelling():
    ours = [
        "LOCALHOST.",
        "a.localhost",
        "127.8.0.1",
        "127.1",
        "0.0.0.0",
        "[::1]",
        "[::ffff:7f00:1]",
    ]
    others = ["localhost.invalid", "127.0.0.1.invalid", "localhost@a.invalid", "192.0.2.1", "[", ""]
    assert [host for host in ours + others if proxies.is_loopback(f"http://{host}:80/v1")] == ours


def test_the_users_own_exemptions_are_kept():
    variables = proxies.exemptions({"NO_PROXY": "a.invalid"}, ["http://127.0.0.2", ELSEWHERE])
    assert set(variables.values()) == {"a.invalid,localhost,127.0.0.1,::1,[::1],127.0.0.2"}
