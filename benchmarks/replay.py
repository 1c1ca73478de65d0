"""A loopback endpoint that answers the product's requests from a recording.

A request with no recorded answer is written to a folder, exactly as it was sent. Put a model's
answer beside it, as NAME.answer, and the next run adds that to the recording.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from benchmarks.common import DATA, rows
from lingxi_hooks.llm.protocol import Request
from tests.support.api import Api, Status


def instructions_of(request: Request) -> str:
    return f"{request.system}\n\nJSON schema of the answer:\n{json.dumps(request.schema)}\n"


def name_of(request: Request) -> str:
    whole = instructions_of(request) + request.text
    return f"{request.purpose}-{hashlib.sha256(whole.encode()).hexdigest()[:12]}"


def write_out(request: Request, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{request.purpose}.system").write_text(instructions_of(request), "utf-8")
    (folder / f"{name_of(request)}.request").write_text(request.text + "\n", "utf-8")


class Replay(Api):
    def __init__(self, name: str, folder: Path | None) -> None:
        super().__init__()
        self.path, self.folder = DATA / "recorded" / f"{name}.jsonl", folder
        recorded = rows(self.path) if self.path.exists() else []
        self.answers = {row["request"]: row["answer"] for row in recorded}
        self.used: dict[str, Any] = {}
        self.missing = 0
        self.characters = [0, 0]
        """Sent and received."""

    def answer(self, body: dict[str, Any]) -> str | Status:
        system, text = (message["content"] for message in body["messages"])
        schema = body["response_format"]["json_schema"]
        request = Request(schema["name"], system, text, schema["schema"])
        key = name_of(request)
        if self.folder and (given := self.folder / f"{key}.answer").exists():
            self.answers[key] = json.loads(given.read_text("utf-8"))
        if key not in self.answers:
            self.missing += 1
            if self.folder:
                write_out(request, self.folder)
            return Status(400, message="no recorded answer")
        self.used[key] = self.answers[key]
        reply = json.dumps(self.answers[key], ensure_ascii=False)
        self.characters[0] += len(instructions_of(request) + text)
        self.characters[1] += len(reply)
        return reply

    def finish(self) -> None:
        """Save what was used, or stop if the recording is not complete."""
        if self.missing:
            where = "Write them out with --record FOLDER."
            if self.folder:
                where = f"They are in {self.folder}."
            raise SystemExit(f"{self.missing} requests have no recorded answer. {where}")
        if self.folder:
            self.path.parent.mkdir(exist_ok=True)
            lines = (
                json.dumps({"request": k, "answer": a}, ensure_ascii=False)
                for k, a in sorted(self.used.items())
            )
            self.path.write_text("\n".join(lines) + "\n", "utf-8")
