"""Reading a model's answer. Not every backend can hold a model to the schema."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

Answer = TypeVar("Answer", bound=BaseModel)

_MOST_MENDS = 200


def parse(text: str, form: type[Answer]) -> Answer:
    """A bad value costs itself, or the item that needs it, but not the other items.

    Raises ValidationError, also where no item of a required list would be left.
    """
    try:
        return form.model_validate_json(_unwrapped(text))
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise
        first = error
    data = json.loads(_unwrapped(text))
    for _ in range(_MOST_MENDS):
        try:
            return form.model_validate(data)
        except ValidationError as error:
            if not _mend(data, error.errors()[0], form):
                break
    raise first


def fault(text: str, error: ValidationError) -> str:
    """What a model gave in place of the answer."""
    first = error.errors()[0]
    if first["type"] != "json_invalid":
        where = ".".join(map(str, first["loc"]))
        return f"JSON that does not fit the schema ({where}: {first['msg']})"
    if _unwrapped(text).lstrip().startswith("{"):
        return "cut-off JSON"
    return "prose instead of JSON"


def _unwrapped(text: str) -> str:
    """Without the thinking before it, and the code fence around it."""
    if not text.lstrip().startswith("{"):
        text = text.split("</think>", 1)[-1]
    return re.sub(r"\A\s*```(?:json)?|```\s*\Z", "", text)


def _mend(data: Any, error: ErrorDetails, form: type[BaseModel]) -> bool:
    """Respell the faulty value, or drop it so that a default holds. Returns whether it could."""
    where = error["loc"][:-1] if error["type"] == "missing" else error["loc"]
    if not where:
        return False
    for step in where[:-1]:
        data = data[step]
    if (meant := _meant(error)) is not None:
        data[where[-1]] = meant
    elif len(where) == 2 and len(data) == 1 and form.model_fields[str(where[0])].is_required():
        return False
    else:
        del data[where[-1]]
    return True


def _meant(error: ErrorDetails) -> object:
    if error["type"] == "list_type" and isinstance(error["input"], str):
        return [error["input"]]
    if error["type"] == "string_type" and isinstance(error["input"], int):
        return str(error["input"])
    if error["type"] != "literal_error":
        return None
    given = re.sub("[ -]", "_", str(error["input"]).strip().lower())
    for word, number in re.findall(r"'([^']*)'|(\d+)", error["ctx"]["expected"]):
        if given == (word or number).lower():
            return str(word) or int(number)
    return None
