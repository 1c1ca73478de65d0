"""Without a model: which passages are worth a note.

This is a guess. So it decides only what is left in the file and named, never what a note says.
"""

import re

from lingxi_hooks.exchange.passages import Passage
from lingxi_hooks.search.terms import words

_DIRECTS = re.compile(
    r"(?i)\b(?:always|never|must|should|shall|don['’]?t|do not|avoid|prefer|instead of|"
    r"rather than|only|required|make sure|ensure)\b|(?:^|[:.] )\W*"
    r"(?:use|keep|no|write|follow|add|treat|put|place|ask|check|validate|handle|limit|separate|"
    r"leave)\s|必须|不要|禁止|应该|优先|避免|一律"
)
_DESCRIBES = re.compile(
    r"(?i)structure|layout|overview|architecture|stack|commands?\b|scripts|director|contents|"
    r"features|resources|references|links|key (?:files|comp|tech)|prerequisites|set-?up|install|"
    r"getting started|"
    r"\bci\b|pipeline|jobs|categories|about|todo|roadmap|目录|结构"
)
_GLOSSARY = re.compile(
    r"^\W{0,3}(?:`[^`]+`|\[[^\]]+\]\([^)]*\))\W{0,3}"
    r"(?:$|\s*(?:[-–—:→(#]|for\b|to\b|is\b|contains\b))"
)


def directs(text: str) -> bool:
    return bool(_DIRECTS.search(text))


def is_only_a_lead_in(passage: Passage, following: Passage | None) -> bool:
    """Whether the next passage carries all of it."""
    if following is None or following.kind == "code":
        return False
    return passage.text in following.lead_in or passage.text.rstrip(":： ") in following.headings


def is_rule(passage: Passage, *, file_has_items: bool) -> bool:
    """False for what only describes the repository: a folder, a command, a link, a name."""
    if passage.kind == "code" or re.match(r"\[[ xX]\] |@\S+$", passage.text):
        return False
    if len(words(re.sub(r"https?://\S+", "", passage.rule))) < 2:
        return False
    if any(map(directs, (passage.heading, *passage.lead_in, *passage.blocks))):
        return True
    if passage.kind != "item" and file_has_items:
        return False
    describes = _DESCRIBES.search(" ".join([passage.heading, *passage.lead_in]))
    return not describes and not _GLOSSARY.match(passage.text)
