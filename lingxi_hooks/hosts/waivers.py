"""Which notes a prompt waives.

Only a clause that orders or permits it counts. What is not understood waives nothing, so a
negation, a question or a report needs no list of its forms.
"""

import re

_FILLER = (
    r"(?:ok(?:ay)?|yes|yeah|yep|sure|fine|alright|right|well|so|and|but|then|now|just|also"
    r"|please|pls|go ahead|for now|this time|lingxi)"
)
_SUBJECT = r"(?:i|we|i'll|we'll|let's|lets|you can|you may|feel free to|i want to|i'd like to)"
_ID = r"(?=[\w-]*[\d-])[\w-]++"
_ORDER = (
    rf"(?:{_FILLER} )*+(?:{_SUBJECT} )?(?:{_FILLER} )*+waive:? "
    rf"(?:(?:the|this|that) )?(?:(?:rule|note|check|guard)s? )?"
    rf"(?P<ids>{_ID}(?:(?:,? and |, | & | ){_ID})*)"
)
_CLAUSE_START = r"^(?:[-*] )?|[,;] | [-–—]+ |—| and "
_UNDECIDED = r"\b(?:if|unless|until|when|whether)\b|(?:\bnot|\bnever|n't|\bdont),"
"""A condition or a broken-off negation reaches into the clauses after it."""
_QUOTED = r"(?ms)^\s*```.*?(?:^\s*```|\Z)|^\s*>[^\n]*"


def ids_in(text: str) -> list[str]:
    text = re.sub(r"[`*\"“”()]|(?<!\w)'|'(?!\w)", "", re.sub(_QUOTED, "", text).replace("’", "'"))
    found = []
    for sentence in re.split(r"(?<=[.!?])\s|(?<=[。！？])|\n", text):
        if not re.search(r"[?？]\W*$", sentence):
            found += _ordered(" ".join(sentence.split()))
    return found


def _ordered(sentence: str) -> list[str]:
    found: list[str] = []
    for start in re.finditer(_CLAUSE_START, sentence):
        if re.search(_UNDECIDED, sentence[: start.end()], re.IGNORECASE):
            break
        # "and" carries on the clause before it, with any negation, so that must be an order too.
        if start[0] == " and " and not found:
            continue
        if order := re.match(_ORDER, sentence[start.end() :], re.IGNORECASE):
            found += re.findall(_ID, order["ids"])
    return found
