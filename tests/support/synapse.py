"""A real Synapse on loopback, with accounts to talk through."""

import json
import socket
import subprocess
import sys
import uuid
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.world import until

_PLENTY = {"per_second": 1000, "burst_count": 1000}


class Synapse:
    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        listener = {
            "port": port,
            "bind_addresses": ["127.0.0.1"],
            "type": "http",
            "resources": [{"names": ["client"]}],
        }
        settings = {
            "server_name": "localhost",
            "listeners": [listener],
            "database": {"name": "sqlite3", "args": {"database": str(folder / "db")}},
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "signing_key": "ed25519 a_test " + "A" * 43,
            "macaroon_secret_key": "made up",
            "enable_registration": True,
            "enable_registration_without_verification": True,
            "bcrypt_rounds": 4,
            # Low enough that a handful of messages at once meets the limit.
            "rc_message": {"per_second": 1, "burst_count": 3},
            "rc_registration": _PLENTY,
            "rc_room_creation": _PLENTY,
            "rc_joins": {"local": _PLENTY},
        }
        (folder / "server.yaml").write_text(json.dumps(settings))

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = [sys.executable, "-m", "synapse.app.homeserver", "-c", "server.yaml"]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)

        def is_up():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
            with suppress(OSError):
                return self.call("", "GET", "login")

        until(is_up, 120)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def call(self, token, method, path, body=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        data = None if body is None else json.dumps(body).encode()

        def attempt():
            try:
                request = Request(
                    f"{self.url}/_matrix/client/v3/{path}", data, headers, method=method
                )
                with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
                    return [json.load(response)]
            except HTTPError as error:
                assert error.code == 429, error.read()

        return until(attempt)[0]

    def account(self, role):
        details = {
            "username": f"{role}-{uuid.uuid4().hex[:6]}",
            "password": "x",
            "auth": {"type": "m.login.dummy"},
        }
        return self.call("", "POST", "register", details)


class Room:
    def __init__(self, server, **options):
        self.server = server
        self.bot, self.operator, self.stranger = map(
            server.account, ("bot", "operator", "stranger")
        )
        self.id = server.call(
            self.operator["access_token"],
            "POST",
            "createRoom",
            {"preset": "public_chat", **options},
        )["room_id"]
        server.call(self.stranger["access_token"], "POST", f"join/{self.id}", {})

    def posted(self, words):
        page = self.server.call(
            self.operator["access_token"], "GET", f"rooms/{self.id}/messages?dir=b&limit=50"
        )
        own = [event for event in page["chunk"] if event["sender"] == self.bot["user_id"]]
        return [event for event in own if words in event["content"].get("body", "")]

    def say(self, text, to=None, sender=None):
        relation = {"m.relates_to": {"m.in_reply_to": {"event_id": to["event_id"]}}} if to else {}
        path = f"rooms/{self.id}/send/m.room.message/{uuid.uuid4().hex}"
        self.server.call(
            (sender or self.operator)["access_token"],
            "PUT",
            path,
            {"msgtype": "m.text", "body": text, **relation},
        )
