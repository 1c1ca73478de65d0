"""A note's `paths`, compiled for a hook that cannot afford to import a library."""

import re

from pathspec import GitIgnoreSpec

from lingxi_hooks.errors import LingxiError

_MOST_WILDCARDS, _MOST_FORMS = 5, 64


def compile_globs(globs: list[str]) -> list[tuple[str, str, bool]]:
    """Per glob: text that every matching path holds, a regular expression, and whether it includes."""
    compiled = []
    for glob in globs:
        for form in _expand(glob.replace("\\", "/") if re.search(r"\\[\w*]", glob) else glob):
            form = re.sub(r"^(!?)\./", r"\1/", form)
            if len(re.findall(r"\*+", form)) > _MOST_WILDCARDS:
                raise LingxiError(f"the path `{glob}` has more than {_MOST_WILDCARDS} wildcards")
            try:
                patterns = GitIgnoreSpec.from_lines([form]).patterns
            except (ValueError, re.error):
                raise LingxiError(f"the path `{glob}` is not a valid glob") from None
            literal = max(re.split(r"\[.*\]|[*?!\\/]", form), key=len).strip()
            compiled += [(literal, p.regex.pattern, bool(p.include)) for p in patterns if p.regex]
            # Frameworks name folders `[id]`; people paste such paths without escaping them.
            if re.search(r"(?:^|/)\[[\w.]+\]", form):
                compiled += compile_globs([form.replace("[", r"\[")])
    return compiled


def _expand(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two globs."""
    forms = [""]
    for at, part in enumerate(re.split(r"\{([^{}]*,[^{}]*)\}", glob)):
        choices = [choice.strip() for choice in part.split(",")] if at % 2 else [part]
        forms = [form + choice for form in forms for choice in choices]
        if len(forms) > _MOST_FORMS:
            raise LingxiError(f"the path `{glob}` has more than {_MOST_FORMS} forms")
    return forms
