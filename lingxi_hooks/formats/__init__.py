"""Settings files, changed as plain data and written back in their owner's spelling."""

from collections.abc import Callable
from typing import Any

from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.formats import jsonctext, jsontext, tomltext
from lingxi_hooks.formats.values import same

_FORMATS = {".json": jsontext, ".jsonc": jsonctext, ".toml": tomltext}


def change_data(edit: Edit, suffix: str, change: Callable[[dict[str, Any]], None]) -> None:
    """Let `change` alter a file's data. It raises ValueError for data that it cannot use."""
    form = _FORMATS[suffix]
    try:
        wanted = form.parse(edit.text)
        change(wanted)
        if same(wanted, form.parse(edit.text)):
            return
        text = form.rewrite(edit.text, wanted)
    except (ValueError, RecursionError) as error:
        raise LingxiError(
            f"Nothing was changed: {edit.path} cannot be read as {form.NAME} settings ({error}). "
            "Correct it first."
        ) from None
    edit.change(text, verify=lambda result: same(form.parse(result), wanted))
