"""What kind of turn a prompt opens."""

from __future__ import annotations

from lingxi_hooks.hosts.prompts import command, is_machine_made, typed
from lingxi_hooks.search.terms import STOP_WORDS, words

# Skills that fetch their own notes, and commands of the hosts whose arguments are no work.
_QUIET_COMMANDS = frozenset(
    """
    remember init task vet inbox add-dir agents approvals clear compact config context cost diff
    doctor effort exit export feedback help hooks login logout mcp memory model new permissions
    plugin quit rename resume review rewind skills status theme usage
    """.split()  # noqa: SIM905
)
_SOCIAL = frozenset(
    """
    afternoon agreed ah ahead alright amazing appreciate appreciated approved awesome back better
    brb brilliant bye carry cheers continue cool correct day done evening exactly excellent fine go
    going good goodbye great haha hello help helpful hey hi hm hmm hold job k keep kk later lgtm lol
    look looks lot love lovely makes many mate mind morning nah neat never nevermind next nice night
    nope np nvm off oh one perfect proceed resume retry right sec see sense sorry sounds stop super
    sure sweet thank thanks thx today tomorrow try ty understood wait weekend wonderful work worked
    works wow y yay yeah yep yes yup n
    """.split()  # noqa: SIM905
)
_SOCIAL_CHARACTERS = (
    "好的谢多感你您继续嗯哦行可以对是收到明白辛苦了啦吧啊呀"
    "哈不错没问题再见拜早上晚安太棒很非常就这样先请接着做"
)

# How many words of its own a follow-up may have. The vaguer its pointer, the fewer: most sentences
# with an "it" are about something new.
_FOLLOW_UP_WORDS = 8
_POINTS_BACK = {
    "same": _FOLLOW_UP_WORDS,
    **dict.fromkeys(("too", "instead", "one", "ones", "option", "others", "rest", "well"), 3),
    **dict.fromkeys(("it", "that", "those", "these", "them", "other", "now", "also", "again"), 2),
}
_POINTS_BACK_IN_CHINESE = ("也", "同样", "一样", "那", "它", "再", "还是", "其他", "方案")
_ASIDES = ("ok", "okay", "please", "pls", "now", "just", "lets", "can", "you", "it", "this", "that")
_LASTING = (
    "always|never|from now on|from here on|going forward|remember|memorize|memorise|every time|"
    "i prefer|agents md|immer|nie|niemals|ab jetzt|siempre|nunca|sempre|toujours|jamais|"
    "désormais|всегда|никогда"
)
_LASTING_UNSPACED = "以后|一律|永远|不要再|记住|总是|必ず|今後|常に|覚えて|항상|앞으로|절대|기억해"
_OPENINGS = "don t|dont|do not|stop|no|not|we don t|we do not|we only|we use|we prefer|in future"
_SWAMPING_CHARACTERS = 1500
TYPED_LINES = 4
"""A longer prompt is taken to hold a paste."""


def request(prompt: str) -> str:
    """The text to search with, or "" if the turn is no repository work."""
    if is_machine_made(prompt):
        return ""
    name, arguments = command(prompt)
    if name in _QUIET_COMMANDS:
        return ""
    text = arguments if name else prompt
    return "" if is_chatter(text) else text


def is_chatter(text: str) -> bool:
    """Thanks, greetings and "go on": nothing is left once the social words are gone."""
    if len(text) > 200:
        return False
    if not text.isascii():
        text = "".join(character for character in text if character not in _SOCIAL_CHARACTERS)
    return all(word in _SOCIAL or word in STOP_WORDS or word.isdigit() for word in words(text))


def sounds_like_a_rule(prompt: str) -> bool:
    """A guess that only decides how soon a model reads the prompt."""
    text = typed(prompt)
    if len(text) > _SWAMPING_CHARACTERS:  # a plan or a log, in which any word may occur
        text = _around_the_paste(text)[:_SWAMPING_CHARACTERS]
    text = text.lower().replace("never mind", "")
    if is_chatter(text):
        return False
    if any(sign in text for sign in _LASTING_UNSPACED.split("|")):
        return True
    for mark in ",;:!\n":
        text = text.replace(mark, ". ")
    for clause in text.split(". "):
        spaced = " ".join("".join(c if c.isalnum() else " " for c in clause).split())
        if any(f" {sign} " in f" {spaced} " for sign in _LASTING.split("|")):
            return True
        opening = spaced.removeprefix("please ") + " "
        if "?" not in clause and any(opening.startswith(f"{s} ") for s in _OPENINGS.split("|")):
            return True
    return False


def wordings(text: str) -> list[str]:
    """What two spellings of a request share: its letters, with and without "ok" and "please"."""
    if len(text) > _SWAMPING_CHARACTERS:
        return []
    text = typed(text)
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    parts = ["".join(filter(str.isalnum, part)) for part in text.casefold().split()]
    telling = [at for at, part in enumerate(parts) if part and part not in _ASIDES]
    if not telling:
        return []
    return ["".join(parts), "".join(parts[telling[0] : telling[-1] + 1])]


def readings(text: str, previous: str) -> list[str]:
    """The texts to search with.

    These are the request, and its words around a paste or together with the one before.
    """
    if len(text) > _SWAMPING_CHARACTERS:
        return [text, _around_the_paste(text)]
    if _is_follow_up(text, previous):
        return [text, f"{text}\n{previous}"]
    return [text]


def _around_the_paste(text: str) -> str:
    lines = typed(text).replace("[pasted text]", "").strip().splitlines()
    if len(lines) > TYPED_LINES:
        lines = [lines[0], lines[-1]]
    return " ".join(lines)


def _is_follow_up(text: str, previous: str) -> bool:
    found = words(text) if previous and len(text) < 160 else []
    content = [word for word in found if word not in STOP_WORDS and word not in _SOCIAL]
    if len(content) > _FOLLOW_UP_WORDS:
        return False
    if any(sign in text for sign in _POINTS_BACK_IN_CHINESE):
        return True
    return any(len(content) <= _POINTS_BACK[word] for word in found if word in _POINTS_BACK)
