"""JSON for the hook. Importing `json` brings in `re`, which is a third of a silent hook's time."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def loads(text: str) -> "Any":
    if "json" not in sys.modules:
        import jiter

        try:
            return jiter.from_json(text.encode(), cache_mode=False)
        except ValueError:  # it refuses half a surrogate pair, which hosts do send
            pass
    import json

    return json.loads(text)


def dumps(value: object, *, ensure_ascii: bool = True) -> str:
    import json

    return json.dumps(value, ensure_ascii=ensure_ascii)
