"""The Anthropic and OpenAI SDKs as backends. Each takes seconds to load, so is imported on use."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lingxi_hooks.config import Config
from lingxi_hooks.llm import proxies, window
from lingxi_hooks.llm.choice import model_for
from lingxi_hooks.llm.failures import cut_off, failure, kind_of, retry_after
from lingxi_hooks.llm.protocol import ModelError, Reply, Request

if TYPE_CHECKING:
    import httpx2
    import openai
    from openai.types.chat import ChatCompletion

_ANSWER_TOKENS = 12_000
_NO_CREDIT = "Your credit balance is too low"
"""Anthropic gives this the status and type of a bad request."""


def _http_client(name: str, base_url: str | None) -> "httpx2.Client":
    """One that has a transport of its own takes no proxy from the environment or the system."""
    import httpx2

    transport = httpx2.HTTPTransport() if proxies.is_loopback(base_url or "") else None
    try:
        return httpx2.Client(transport=transport, follow_redirects=True)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise ModelError(
            "unavailable",
            f"{name} cannot use the proxy in your environment. Check ALL_PROXY, HTTPS_PROXY, "
            "HTTP_PROXY and NO_PROXY: a proxy's URL begins with http, https, socks5 or socks5h.",
        ) from None


def _refused(name: str, response: "httpx2.Response", body: object, detail: str) -> ModelError:
    error = body.get("error", body) if isinstance(body, dict) else None
    fields = error if isinstance(error, dict) else {}
    kind = kind_of(response.status_code, fields.get("code"), fields.get("type"))
    if str(fields.get("message")).startswith(_NO_CREDIT):
        kind = "quota"
    wait = None if kind == "reply" else retry_after(response.headers)
    return failure(name, kind, detail, wait)


def _unreachable(name: str, error: Exception) -> ModelError:
    import httpx2

    cause = error.__cause__
    if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
        return ModelError(
            "timeout", f"{name} timed out. Raise `timeout_seconds` if the model is slow."
        )
    if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
        return failure(name, "unclear", "the connection was dropped.")
    return ModelError(
        "unavailable", f"{name} cannot be reached. Check the network and the base URL."
    )


@dataclass
class AnthropicSdk:
    config: Config
    name: str = "anthropic"

    def complete(self, request: Request) -> Reply:
        if not (os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
            raise ModelError("auth", "The anthropic backend has no key. Set ANTHROPIC_API_KEY.")
        import anthropic

        options = self.config
        base_url = options.base_url or os.environ.get("ANTHROPIC_BASE_URL") or None
        http = _http_client(self.name, base_url)
        try:
            with anthropic.Anthropic(base_url=base_url, max_retries=0, http_client=http) as client:
                message = client.messages.create(
                    model=model_for(options, self.name) or "claude-haiku-5-5",
                    max_tokens=_ANSWER_TOKENS,
                    system=request.system,
                    messages=[{"role": "user", "content": request.text}],
                    output_config={"format": {"type": "json_schema", "schema": request.schema}},
                    timeout=options.timeout_seconds,
                )
            if message.stop_reason == "refusal":
                raise ModelError("reply", "anthropic refused to answer.")
            if message.stop_reason in ("max_tokens", "model_context_window_exceeded"):
                raise cut_off(self.name)
            text = "".join(block.text for block in message.content if block.type == "text")
            return Reply(text, message.usage.input_tokens or 0, message.usage.output_tokens or 0)
        except anthropic.APIStatusError as error:
            raise _refused(self.name, error.response, error.body, error.message) from None
        except anthropic.APIConnectionError as error:
            raise _unreachable(self.name, error) from None
        except (AttributeError, TypeError, ValueError):
            raise failure(self.name, "unclear", "the endpoint's reply is no message.") from None


@dataclass
class OpenAiSdk:
    """Speaks Chat Completions, which compatible servers have in common."""

    config: Config
    name: str = "openai"

    def complete(self, request: Request) -> Reply:
        options = self.config
        base_url = options.base_url or os.environ.get("OPENAI_BASE_URL")
        key = os.environ.get("OPENAI_API_KEY")
        if base_url and not key:
            key = "unused"  # local servers ask for none, but the SDK does
        if not key:
            raise ModelError(
                "auth", "The openai backend has no key. Set OPENAI_API_KEY, or a `base_url`."
            )
        import openai

        http = _http_client(self.name, base_url)
        url = base_url or ""
        is_self_hosted = url.startswith("http:") or proxies.is_loopback(url)
        try:
            with openai.OpenAI(
                api_key=key, base_url=base_url, max_retries=0, http_client=http
            ) as client:
                completion = self._create(client, request, is_self_hosted=is_self_hosted)
            choice, usage = completion.choices[0], completion.usage
            text, refusal = choice.message.content or "", choice.message.refusal
        except openai.APIStatusError as error:
            raise _refused(self.name, error.response, error.body, error.message) from None
        except openai.APIConnectionError as error:
            raise _unreachable(self.name, error) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise failure(self.name, "unclear", "the endpoint's reply is no completion.") from None
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        is_ollama = completion.system_fingerprint == "fp_ollama"
        if is_self_hosted or is_ollama:
            window.check(self.name, request, tokens[0], is_ollama=is_ollama)
        if refusal or choice.finish_reason == "content_filter":
            raise ModelError("reply", "openai refused to answer.")
        if choice.finish_reason == "length":
            raise cut_off(self.name)
        return Reply(text, *tokens)

    def _create(
        self, client: "openai.OpenAI", request: Request, *, is_self_hosted: bool
    ) -> "ChatCompletion":
        """Ollama knows the output limit only by its older name, which OpenAI itself refuses."""
        import openai

        def create(**older_limit: Any) -> "ChatCompletion":
            return client.chat.completions.create(
                model=model_for(self.config, self.name) or "gpt-5.4-mini",
                max_completion_tokens=_ANSWER_TOKENS,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.text},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {
                        "name": request.purpose,
                        "schema": request.schema,
                        "strict": True,
                    },
                },
                timeout=self.config.timeout_seconds,
                extra_body=older_limit,
            )

        if is_self_hosted:
            try:
                return create(max_tokens=_ANSWER_TOKENS)
            except openai.BadRequestError as error:
                if error.param != "max_tokens":  # else it is a gateway to OpenAI
                    raise
        return create()
