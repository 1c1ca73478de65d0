"""The portrait as HTML. Values are escaped, and its policy allows no request or other script."""

import base64
import hashlib
from datetime import date
from functools import lru_cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.asking import day_of
from lingxi_hooks.review.portrait import commands, facts
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import count, printable

# Code is set as code. All other markup, HTML and links included, stays text.
_MARKDOWN = MarkdownIt("zero").enable(["backticks", "fence", "code"])


def render(store: Store, *, personal: bool = False) -> str:
    style, script = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "count": count,
        "number": "{:,}".format,
        "day": _day,
        "to_date": date.fromisoformat,
        "day_of": day_of,
        "inline": _inline,
        "paragraphs": _paragraphs,
        "verbatim": escape,
    }
    environment.globals["lingxi"] = commands.lingxi
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": Markup(style), "script": Markup(script), "script_hash": Markup(script_hash)}
    page = environment.get_template("page.html")
    return page.render(facts.gather(store, personal=personal) | parts)


def _shown(value: object) -> object:
    """Every text that a template prints passes here."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _clean(value)
    return value


@lru_cache(maxsize=4096)
def _clean(text: str) -> str:
    return scrub(printable(text))


def _inline(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(_clean(text)))


def _paragraphs(text: str) -> Markup:
    return Markup(_MARKDOWN.render(_clean(text)))


def _day(day: date) -> str:
    year = "" if day.year == date.today().year else f" {day.year}"
    return f"{day.day} {day:%b}{year}"
