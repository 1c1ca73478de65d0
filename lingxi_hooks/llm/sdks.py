"""The Anthropic and OpenAI SDKs as backends. Each takes seconds to load, so is imported on use."""

import os
from dataclasses import dataclass

from lingxi_hooks.config import Config
from lingxi_hooks.llm.protocol import ModelError, Reply, Request, failure

_ANSWER_TOKENS = 12_000


def _unreachable(name: str, timed_out: bool) -> ModelError:
    if timed_out:
        return ModelError(
            "timeout", f"{name} timed out. Raise `timeout_seconds` if the model is slow."
        )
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
        try:
            with anthropic.Anthropic(base_url=options.base_url or None, max_retries=0) as client:
                message = client.messages.create(
                    model=options.model or "claude-haiku-5-5",
                    max_tokens=_ANSWER_TOKENS,
                    system=request.system,
                    messages=[{"role": "user", "content": request.text}],
                    output_config={"format": {"type": "json_schema", "schema": request.schema}},
                    timeout=options.timeout_seconds,
                )
            if message.stop_reason == "refusal":
                raise ModelError("reply", "anthropic refused to answer.")
            text = "".join(block.text for block in message.content if block.type == "text")
            return Reply(text, message.usage.input_tokens or 0, message.usage.output_tokens or 0)
        except anthropic.APIStatusError as error:
            raise failure(self.name, error.status_code, error.message) from None
        except anthropic.APIConnectionError as error:
            raise _unreachable(self.name, isinstance(error, anthropic.APITimeoutError)) from None
        except (AttributeError, TypeError, ValueError):
            raise failure(self.name, None, "the endpoint's reply is no message.") from None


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

        try:
            with openai.OpenAI(api_key=key, base_url=base_url, max_retries=0) as client:
                completion = client.chat.completions.create(
                    model=options.model or "gpt-5.4-mini",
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
                    timeout=options.timeout_seconds,
                )
            message, usage = completion.choices[0].message, completion.usage
        except openai.APIStatusError as error:
            raise failure(self.name, error.status_code, error.message) from None
        except openai.APIConnectionError as error:
            raise _unreachable(self.name, isinstance(error, openai.APITimeoutError)) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise failure(self.name, None, "the endpoint's reply is no completion.") from None
        if message.refusal:
            raise ModelError("reply", "openai refused to answer.")
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Reply(message.content or "", *tokens)
