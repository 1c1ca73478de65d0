"""A server that behaves as Ollama's source says: it cuts the input, and counts what is left."""

import json

import pytest

from lingxi_hooks.llm import window
from lingxi_hooks.llm.protocol import ModelError, Request
from tests.support.api import Body, Status, text_of
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript

LONG = [f"explain module {number} " + "and then the other part of it " * 100 for number in range(9)]


def serve(api, teacher, context):
    def answer(*asked):
        read = min(len(text_of(api.own_bodies[-1])) // 4, context)
        content = teacher(*asked) if read < context else {"candidates": []}
        choice = {"finish_reason": "stop", "message": {"content": json.dumps(content)}}
        usage = {"prompt_tokens": read, "completion_tokens": 10}
        return Body({"system_fingerprint": "fp_ollama", "choices": [choice], "usage": usage})

    api.model = answer


def test_a_cut_input_is_named_and_read_whole_once_the_context_is_larger(world, model):
    teacher = model.model
    transcript(world, MONEY.quote, *LONG)
    serve(model, teacher, 4096)
    for _ in range(3):
        assert "cut the input to 4096 tokens" in world.cli("distill", code=1).err

    serve(model, teacher, 32768)
    world.cli("distill", "--backfill", "--yes")

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]


@pytest.mark.parametrize(
    ("text", "read", "is_ollama", "is_cut"),
    [
        ("some words " * 3000, 3000, False, True),
        ("金额用整数分" * 3000, 3000, False, True),
        ("some words " * 2100, 4095, True, True),
        ("some words " * 1500, 4095, True, True),
        ("some words " * 1500, 4095, False, False),
        ("some words " * 1500, 3000, True, False),
        ("internationalization " * 3000, 3000, True, False),
        (" " * 40_000, 1500, True, False),
        ("some words " * 3000, 12, True, False),
    ],
    ids=range(9),
)
def test_a_cut_shows_in_too_few_tokens_or_in_a_full_window(text, read, is_ollama, is_cut):
    request = Request("extract", "", text, {})
    if is_cut:
        with pytest.raises(ModelError, match="cut the input"):
            window.check("openai", request, read, is_ollama=is_ollama)
    else:
        window.check("openai", request, read, is_ollama=is_ollama)


def test_the_output_limit_goes_by_both_names_unless_the_older_is_refused(world, model):
    teacher, refusal = model.model, Status(400, fields={"param": "max_tokens"})
    model.model = lambda *asked: (
        refusal if "max_tokens" in model.own_bodies[-1] else teacher(*asked)
    )

    world.cli("distill", "--transcript", transcript(world, MONEY.quote))

    first = model.own_bodies[0]
    assert first["max_tokens"] == first["max_completion_tokens"]
    assert len(world.notes()) == 1
