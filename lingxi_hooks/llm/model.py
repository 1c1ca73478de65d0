"""Asking a model: the one place where text is redacted, counted and sent, and answers checked."""

import json
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from lingxi_hooks import hosts
from lingxi_hooks.config import Config
from lingxi_hooks.hosts.prompts import OWN_CALL
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.llm import answers, providers
from lingxi_hooks.llm.answers import Answer
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.clients import Client, client_type
from lingxi_hooks.llm.protocol import Backend, ModelError, Reply, Request
from lingxi_hooks.llm.sdks import AnthropicSdk, OpenAiSdk
from lingxi_hooks.secrets import scrub, scrub_all

_SDKS: dict[str, Callable[[Config], Backend]] = {"anthropic": AnthropicSdk, "openai": OpenAiSdk}
_PAYERS = {
    "anthropic": "the account of your ANTHROPIC_API_KEY",
    "openai": "the account of your OPENAI_API_KEY, or the server that your base URL names",
    "none": "nobody: no model is called",
}
_SHORT_WAIT_SECONDS = 10


def backend_for(config: Config, host: str = "") -> Backend:
    """With `auto`, a conversation goes only to the host that held it."""
    if config.unusable:
        raise ModelError(
            "unavailable", f"No model is called until the config is corrected: {config.problems[0]}"
        )
    if config.backend == "none":
        raise _no_backend("The backend is `none`, so jobs wait.")
    if config.backend in _SDKS:
        return _SDKS[config.backend](config)
    name = _default_backend(host) if config.backend == "auto" else config.backend
    return client_type(name)(config)


def why_no_backend(config: Config, host: str) -> str:
    """What is known, without a call, to keep this host's conversations from being read."""
    try:
        backend = backend_for(config, host)
        if isinstance(backend, Client):
            backend.program()
    except ModelError as error:
        return str(error)
    return ""


def who_pays(config: Config) -> str:
    if config.backend in _PAYERS:
        return _PAYERS[config.backend]
    if config.backend != "auto":
        return _payer(next(host for host in hosts.every() if host.backend == config.backend))
    clauses: list[str] = []
    for host in hosts.every():
        if host.backend:
            whose = f"{host.title}'s" if clauses else f"{host.title}'s conversations"
            clauses.append(f"for {whose}, {_payer(host)}")
    return "; ".join(clauses)


def _payer(host: Host) -> str:
    """A client that is set up for another provider may use neither its login nor its usual key."""
    if endpoint := host.endpoint_from_here():
        return f"the account of {providers.named(host, endpoint)}"
    return client_type(host.backend).payer()


def _default_backend(host_name: str) -> str:
    """The host's own client or, for work that comes from no host, the first that is installed."""
    if host_name in hosts.HOSTS:
        host = hosts.load(host_name)
        if not host.backend:
            raise _no_backend(f"{host.title} cannot serve as a backend, so its jobs wait.")
        return host.backend
    for backend in hosts.backends():
        if shutil.which(backend):
            return backend
    programs = " nor ".join(f"`{backend}`" for backend in hosts.backends())
    raise _no_backend(f"Neither {programs} is on PATH.")


def _no_backend(reason: str) -> ModelError:
    return ModelError("budget", f"{reason} Set `backend` in your config.")


def request(purpose: str, system: str, data: dict[str, Any], answer: type[BaseModel]) -> Request:
    """People's text travels as JSON strings, so it cannot pass for an instruction or a speaker."""
    text = json.dumps(scrub_all(data), ensure_ascii=False).encode(errors="replace").decode()
    schema = _strict(answer.model_json_schema())
    return Request(purpose, system, f"{OWN_CALL}: {purpose}\n{text}", schema)


@dataclass
class Model:
    backend: Backend
    budget: Budget

    def ask(self, question: Request, answer: type[Answer]) -> Answer:
        name = self.backend.name
        self.budget.reserve(name)
        try:
            reply = self._complete(question)
        except ModelError as error:
            cleaned = ModelError(error.kind, scrub(str(error)), error.retry_after)
            raise self.budget.failed(name, cleaned) from None
        self.budget.spent(name, reply)
        try:
            return answers.parse(reply.text, answer)
        except ValidationError as error:
            what = answers.fault(reply.text, error)
            raise ModelError(
                "reply", f"{name} answered the {question.purpose} request with {what}."
            ) from None

    def _complete(self, question: Request) -> Reply:
        """A short wait that the server asks for is sat out, once."""
        try:
            return self.backend.complete(question)
        except ModelError as error:
            if error.retry_after is None or error.retry_after > _SHORT_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after)
        return self.backend.complete(question)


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
