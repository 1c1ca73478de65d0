"""What the ranker is compared with. Each sees what it sees: a note's own words and its examples."""

import re
import sqlite3
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.quality import Prompt

Notes = list[dict[str, Any]]
Ranker = Callable[[Prompt], list[str]]

_MINILM = "Xenova/all-MiniLM-L6-v2"


def _document(note: dict[str, Any]) -> str:
    return "\n".join([note["title"], note["one_liner"], *note["when_to_load"], *note["examples"]])


def _request(prompt: Prompt) -> str:
    return f"{prompt['prompt']}\n{prompt.get('previous', '')}"


def bm25(notes: Notes) -> Ranker:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(id UNINDEXED, text, tokenize=porter)")
    db.executemany(
        "INSERT INTO notes VALUES (?, ?)", [(note["id"], _document(note)) for note in notes]
    )

    def best(prompt: Prompt) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", _request(prompt))) or '""'
        rows = db.execute("SELECT id FROM notes(?) ORDER BY rank LIMIT 3", (query,))
        return [name for (name,) in rows]

    return best


def minilm(notes: Notes) -> Ranker:
    tokenizer = Tokenizer.from_file(hf_hub_download(_MINILM, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    session = onnxruntime.InferenceSession(hf_hub_download(_MINILM, "onnx/model.onnx"))

    def embed(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector = session.run(None, inputs)[0][0].mean(0)
        return vector / np.linalg.norm(vector)

    vectors = np.array([embed(_document(note)) for note in notes])

    def best(prompt: Prompt) -> list[str]:
        nearest = np.argsort(-vectors @ embed(_request(prompt)))
        return [notes[at]["id"] for at in nearest[:3]]

    return best


def everything(notes: Notes) -> Ranker:
    return lambda prompt: [note["id"] for note in notes]
