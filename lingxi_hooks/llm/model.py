"""Asking a model: the one place where text is redacted, counted and sent, and the answer validated."""

import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from lingxi_hooks.config import Config
from lingxi_hooks.hosts.prompts import OWN_CALL
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.clients import ClaudeClient, CodexClient
from lingxi_hooks.llm.protocol import Backend, ModelError, Request
from lingxi_hooks.llm.sdks import AnthropicSdk, OpenAiSdk
from lingxi_hooks.secrets import scrub, scrub_all

Answer = TypeVar("Answer", bound=BaseModel)

_BACKENDS: dict[str, Callable[[Config], Backend]] = {
    "claude": ClaudeClient,
    "codex": CodexClient,
    "anthropic": AnthropicSdk,
    "openai": OpenAiSdk,
}


def backend_for(config: Config, host: str = "") -> Backend:
    """With `auto`, a conversation goes only to the host that held it."""
    if config.unusable:
        raise ModelError(
            "unavailable", f"No model is called until the config is corrected: {config.problems[0]}"
        )
    name = (
        config.backend
        if config.backend != "auto"
        else host or next(filter(shutil.which, ("claude", "codex")), "")
    )
    if name == "none":
        raise ModelError(
            "budget", "The backend is `none`, so jobs wait. Set `backend` in your config."
        )
    if name not in _BACKENDS:
        raise ModelError(
            "budget", "Neither `claude` nor `codex` is on PATH. Set `backend` in your config."
        )
    return _BACKENDS[name](config)


def who_pays(config: Config) -> str:
    claude = (
        "the ANTHROPIC_API_KEY in your environment, which overrides a Claude subscription"
        if os.environ.get("ANTHROPIC_API_KEY")
        else "your Claude Code login"
    )
    codex = (
        "the CODEX_API_KEY in your environment"
        if os.environ.get("CODEX_API_KEY")
        else "your Codex login"
    )
    return {
        "auto": f"for Claude Code's conversations, {claude}; for Codex's, {codex}",
        "claude": claude,
        "codex": codex,
        "anthropic": "the account of your ANTHROPIC_API_KEY",
        "openai": "the account of your OPENAI_API_KEY, or the server that your base URL names",
        "none": "nobody: no model is called",
    }[config.backend]


def request(purpose: str, system: str, data: dict[str, Any], answer: type[BaseModel]) -> Request:
    """People's text travels as JSON strings, so none of it can pass for an instruction or another speaker."""
    text = json.dumps(scrub_all(data), ensure_ascii=False).encode(errors="replace").decode()
    return Request(
        purpose, system, f"{OWN_CALL}: {purpose}\n{text}", _strict(answer.model_json_schema())
    )


@dataclass
class Model:
    backend: Backend
    budget: Budget

    def ask(self, question: Request, answer: type[Answer]) -> Answer:
        name = self.backend.name
        self.budget.reserve(name)
        try:
            reply = self.backend.complete(question)
        except ModelError as error:
            cleaned = ModelError(error.kind, scrub(str(error)))
            self.budget.failed(name, cleaned)
            raise cleaned from None
        self.budget.spent(name, reply)
        try:
            return answer.model_validate_json(re.sub(r"\A\s*```(?:json)?|```\s*\Z", "", reply.text))
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "json_invalid":
                what = (
                    "cut-off JSON"
                    if reply.text.lstrip().startswith("{")
                    else "prose instead of JSON"
                )
            else:
                what = f"JSON that does not fit the schema ({'.'.join(map(str, fault['loc']))}: {fault['msg']})"
            raise ModelError(
                "reply", f"{name} answered the {question.purpose} request with {what}."
            ) from None


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema as strict modes want it: every property required, no others, no defaults."""
    for model in (schema, *schema.get("$defs", {}).values()):
        model.pop("description", None)
        model.pop("title", None)
        model |= {"required": list(model["properties"]), "additionalProperties": False}
        for field in model["properties"].values():
            field.pop("default", None)
            field.pop("title", None)
    return schema
