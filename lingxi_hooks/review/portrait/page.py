"""The portrait as HTML. Values are escaped, and its policy allows no request or other script."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.portrait import facts


def render(store: Store, *, personal: bool = False) -> str:
    template, style, script = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    environment.filters |= {"clean": facts.clean, "number": "{:,}".format}
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": style, "script": script, "script_hash": script_hash}
    return environment.from_string(template).render(facts.gather(store, personal=personal) | parts)
