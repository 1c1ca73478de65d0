"""Which notes a prompt waives.

Only a whole clause in the user's own voice counts, and only if it orders or permits that. What is
not understood waives nothing: the block then comes again, and says what to type.
"""

import re

_FILLER = (
    r"(?:ok(?:ay)?|yes|yeah|yep|sure|fine|alright|right|well|so|and|but|then|now|just|also"
    r"|oh|actually|please|pls|thanks|go ahead|for now|this time|lingxi)"
)
_SUBJECT = (
    r"(?:(?:i|we)(?:'ll| will| want to|'d like to)?|let'?s|(?:you|we) (?:can|may)|feel free to"
    r"|(?:it's )?(?:ok|okay|fine) to)"
)
_ID = r"(?=[\w-]*[\d-])[\w-]++"
# Anything else after the ids, a verb above all, makes the words a topic: "waive X is risky".
_CLAUSE_END = (
    rf"(?=\W*$| ?[,;.!\n—]| [-–]| (?:{_FILLER}"
    r"|for|this|here|in|on|too|as|since|because|it'?s|temporarily)\b)"
)
_ORDER = (
    rf"(?i)(?:{_FILLER} )*(?:{_SUBJECT} )?(?:{_FILLER} )*+waive "
    rf"(?:(?:the|this|that|both) )?(?:(?:rule|note|check|guard)s? )?"
    rf"(?P<ids>{_ID}(?:(?:,? and |, | & | ){_ID})*)(?: (?:rule|note|check|guard)s?)?{_CLAUSE_END}"
)
_CLAUSE_START = r"(?:^|\n)(?:[-*] )?|[,;…] | [-–—]+ |—| and "
_NEGATION = r"(?:\b(?:not|never|dont|cannot)|n't)\b"
_UNDECIDED = (
    r"(?i)\?[^\w?]*$"
    r"|\b(?:if|unless|until|when|whether|after|in case|(?<!this )(?<!just )once \w+|maybe|or)\b"
    r"|\b(?:sa(?:ys?|id)|writes|wrote|tells|told)\b"
)
"""A question, a condition, a choice or a report."""
_SECOND_THOUGHT = rf"(?im)(?:{_NEGATION}(?: mind| yet| do (?:it|that))?|\bno|\bwait) ?(?:[,.!]|$)"

_BLOCK = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^(?:[ \t]*>| {4}|\t)[^\n]*"
_SPAN = r"""(?s)`+[^`]*`+|"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」|(?<!\w)'.*?'(?!\w)|["“].*"""
_AS_TOLD = rf"""(?i)\A((?:{_FILLER}\W? )*+)[`"']((?:lingxi )?waive [\w-]+)[`"'](?=[.!]?\Z|,| and)"""
"""The user types the order with the marks in which the agent has shown it."""
_LEAD_IN = r"(?m):(?:\s+|\Z)|^\$ |^#+ .*\s*"
_LEFT_OUT = "[…]"
_PLAIN_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "，": ", ", "。": ". ", "！": "! ", "？": "? ", "：": ": ", "\r": ""}
)


def ids_in(text: str) -> list[str]:
    text = _own_words(text)
    ends: dict[str, int] = {}
    for sentence in re.finditer(r"(?s)\S.*?(?:[.!?](?=\s)|(?=\n\n)|\Z)", text):
        if not re.search(_UNDECIDED, sentence[0]):
            for order in _orders(sentence[0]):
                names = re.findall(_ID, order["ids"])
                ends |= dict.fromkeys(names, sentence.start() + order.end())
    return [name for name, end in ends.items() if not _is_taken_back(name, text[end:])]


def _own_words(text: str) -> str:
    """Without what is quoted or introduced, in plain punctuation and single spaces."""
    text = re.sub(_AS_TOLD, r"\1\2", text.translate(_PLAIN_MARKS).replace("...", "…"))
    text = re.sub(_SPAN, _unless_a_passage, re.sub(_BLOCK, _LEFT_OUT, text))
    text = re.sub(r"(?i)(?<=waive):|[*()]", "", text)
    text = "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()
    # Nothing shows where an unmarked paste ends, so only a last paragraph is the user's again.
    own, *introduced = re.split(_LEAD_IN, text, maxsplit=1)
    if not introduced:
        return own
    _, gap, last = introduced[0].rpartition("\n\n")
    return f"{own} {_LEFT_OUT}\n\n{_own_words(last) if gap else ''}"


def _unless_a_passage(span: re.Match[str]) -> str:
    """Marks around one word only set it off."""
    word = span[0].strip("`\"'“”«»「」")
    return word if len(word.split()) == 1 else _LEFT_OUT


def _orders(sentence: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    for start in re.finditer(_CLAUSE_START, sentence):
        # "and" carries on the clause before it, whatever that means, so it must be an order too.
        if start[0] == " and " and not found:
            continue
        order = re.compile(_ORDER).match(sentence, start.end())
        if order and not _is_negated(sentence[: start.start()], start[0], order[0]):
            found.append(order)
    return found


def _is_negated(before: str, joint: str, order: str) -> bool:
    """A negation reaches over "and", a wrapped line or a list, but not out of one whole clause."""
    if not re.search(_NEGATION, before, re.IGNORECASE):
        return False
    if order.lower().startswith(("but ", "so ")):
        return False
    is_whole = not re.search(rf"(?i)[,;\n]|{_NEGATION}$", before)
    return not is_whole or joint in (" and ", "\n")


def _is_taken_back(name: str, rest: str) -> bool:
    refusal = rf"(?i){_NEGATION}(?: \w+){{0,3}} (?:{re.escape(name)}|waive (?:it|that|this|any))"
    return bool(re.search(_SECOND_THOUGHT, rest) or re.search(refusal, rest))
