"""The host's own dialog as a channel, by MCP elicitation."""

import time
from contextlib import suppress
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.question import Question

_BY_RETRY_SINCE = "2026-07-28"
_NOBODY_READS_SO_FAST = 2
_FORM = {
    "type": "object",
    "properties": {
        "answer": {
            "type": "string",
            "title": "Answer",
            "description": "An option's number, or your own words",
        },
        "lasting": {"type": "boolean", "title": "Keep as a rule", "default": False},
    },
    "required": ["answer"],
}


def is_offered(context: Context[Any, Any]) -> bool:
    return bool(context.client_capabilities and context.client_capabilities.elicitation)


def goes_by_retry(context: Context[Any, Any]) -> bool:
    """In later protocol versions the call returns the question, and a second brings the answer."""
    return (context.protocol_version or "") >= _BY_RETRY_SINCE


def request(question: Question) -> InputRequiredResult:
    form = ElicitRequest(
        params=ElicitRequestFormParams(message=question.shown(), requested_schema=_FORM)
    )
    return InputRequiredResult(
        input_requests={"answer": form}, request_state=f"{question.id} {time.time()}"
    )


def resumed(context: Context[Any, Any]) -> str:
    """The id of the question that this call brings the answer to, if it does."""
    return (context.request_state or "").partition(" ")[0]


async def ask(context: Context[Any, Any], questions: Questions, question: Question) -> None:
    result: object = None
    if goes_by_retry(context):
        since = float((context.request_state or "0").split()[-1])
        result = (context.input_responses or {}).get("answer")
    else:
        since = time.time()
        with suppress(MCPError):
            result = await context.session.elicit_form(question.shown(), _FORM, context.request_id)
    if not isinstance(result, ElicitResult):
        return
    content = result.content or {}
    if result.action == "accept" and content.get("answer"):
        lasting = True if content.get("lasting") else None
        questions.answer(question.id, str(content["answer"]), lasting)
    elif result.action == "decline" and time.time() - since > _NOBODY_READS_SO_FAST:
        # A headless client declines at once, and then the terminal is still worth waiting for.
        raise LingxiError(
            f"The user declined to answer {question.id}. Decide yourself, and say what you chose."
        )
