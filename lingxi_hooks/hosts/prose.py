"""What an instruction file says, as against what it hides or only shows as an example.

A Markdown library is too slow an import for the hook, so this errs towards leaving text out.
"""

import re


def front_matter(text: str) -> str:
    """With its two lines of dashes, or nothing."""
    match = re.match(r"(?s)\s*---[ \t]*\n.*?(?<=\n)---", text)
    return match[0] if match else ""


def prose(text: str) -> str:
    """Without front matter, code blocks, HTML comments and struck-out text."""
    text = "\n".join(_outside_code(text.removeprefix(front_matter(text)).split("\n")))
    if "<!--" in text:
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)
    return re.sub(r"~~.*?~~", "", text) if "~~" in text else text


def _outside_code(lines: list[str]) -> list[str]:
    kept = [""]
    fence = ""
    for line in lines:
        bare = line.lstrip(" \t>")
        opening = line.lstrip(" \t>-*+.)0123456789")
        if fence:
            if bare.startswith(fence) and not bare.rstrip().strip(fence[0]):
                fence = ""
            line = ""
        elif opening.startswith(("```", "~~~")):
            fence = opening.removesuffix(opening.lstrip(opening[0]))
            line = ""
        elif line.expandtabs(4).startswith("    ") and (not kept[-1] or kept[-1][0] == "#"):
            line = ""
        kept.append(line.rstrip())
    return kept
