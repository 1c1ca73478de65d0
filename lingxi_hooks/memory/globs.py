"""A note's `paths`, compiled for a hook that cannot afford to import a library."""

import re

from pathspec import GitIgnoreSpec

from lingxi_hooks.errors import LingxiError

_MOST_WILDCARDS, _MOST_FORMS = 5, 64


def compile_globs(globs: list[str]) -> list[tuple[str, str, bool]]:
    """Per glob: text that every matching path holds, a regular expression, whether it includes."""
    compiled = []
    for glob in globs:
        has_windows_separators = re.search(r"\\[\w*]", glob)
        for form in _expand(glob.replace("\\", "/") if has_windows_separators else glob):
            form = re.sub(r"^(!?)\./", r"\1/", form)
            if len(re.findall(r"\*+", form)) > _MOST_WILDCARDS:
                raise LingxiError(f"the path `{glob}` has more than {_MOST_WILDCARDS} wildcards")
            try:
                patterns = GitIgnoreSpec.from_lines([form]).patterns
            except (ValueError, re.error):
                raise LingxiError(f"the path `{glob}` is not a valid glob") from None
            literal = max(re.split(r"\[.*\]|[*?!\\/]", form), key=len).strip()
            for pattern in patterns:
                if pattern.regex:
                    compiled.append((literal, pattern.regex.pattern, bool(pattern.include)))
            # Frameworks name folders `[id]`; people paste such paths without escaping them.
            if re.search(r"(?:^|/)\[[\w.]+\]", form):
                compiled += compile_globs([form.replace("[", r"\[")])
    return compiled


def _expand(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two globs."""
    forms = [""]
    for at, part in enumerate(re.split(r"\{([^{}]*,[^{}]*)\}", glob)):
        in_braces = at % 2 == 1
        choices = [choice.strip() for choice in part.split(",")] if in_braces else [part]
        forms = [form + choice for form in forms for choice in choices]
        if len(forms) > _MOST_FORMS:
            raise LingxiError(f"the path `{glob}` has more than {_MOST_FORMS} forms")
    return forms
