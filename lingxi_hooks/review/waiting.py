"""Waiting for an answer, from whichever channel gives one first."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.question import Question

_POLL_SECONDS = 0.2

Channel = Coroutine[Any, Any, None]
"""Puts the question to the user and records their answer.

The terminal needs none: `lingxi answer` records it.
"""


async def wait(
    questions: Questions, question: Question, seconds: float, *channels: Channel
) -> dict[str, Any]:
    tasks = [asyncio.ensure_future(channel) for channel in channels]
    try:
        async with asyncio.timeout(seconds):
            while not (question := questions.get(question.id)).answered_at:
                await asyncio.sleep(_POLL_SECONDS)
                for task in tasks:
                    if task.done():
                        task.result()
    except TimeoutError:
        advice = (
            f"It stays open: the user can answer with `lingxi answer {question.id}`. "
            "Ask again to go on waiting."
        )
        return {
            "status": "timeout",
            "id": question.id,
            "message": f"No answer in {seconds:g} s. {advice}",
        }
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return {"status": "answered", **question.decision()}
