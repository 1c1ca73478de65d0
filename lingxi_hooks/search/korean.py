"""A Korean word without its particles and endings. Snowball has no stemmer for Korean."""

# Forms of 하다, 되다 and 시키다, which make a verb of the noun before them.
_VERB_MAKERS = (*"하해했합할한함되돼됐됩될된됨", "시키", "시켜", "시킨")
# Hardly a noun ends in one of these, so they may leave a single syllable.
_CLEAR = """
    습니다 습니까 입니다 입니까 으세요 십시오 주세요 에서 에게 으로 부터 까지 처럼 보다 마다 이나
    이랑 세요 는다 는데 는지 어요 아요 어서 아서 으면 니다 을 를 은 는 에 이 들 줘 다 요
    """.split()  # noqa: SIM905
# These also end nouns, as in 추가, 경로 and 결과.
_DOUBTFUL = "가의로와과도만랑나고게면어아"
# What is left of auxiliary verbs and bound nouns.
_EMPTY = frozenset(
    """
    하 해 했 합 할 한 하고 하지 하면 하게 해서 해야 되 돼 됩 될 된 되게 되면 있 있어 없 없어 않 않아
    않고 않게 안 못 마 말 말고 주 줘 줄래 봐 것 거 게 수 때 좀 더 꼭 잘 다 이 그 저 이거 그거 이것
    """.split()  # noqa: SIM905
)


def stem(word: str) -> str:
    """The stem, or "" for a word that is all grammar, such as the particle after `API`."""
    for at in range(2, len(word)):
        if word.startswith(_VERB_MAKERS, at):
            word = word[:at]
            break
    # Particles pile up. A noun that ends like one loses that syllable wherever it stands.
    while word not in _EMPTY and (ending := _ending(word)):
        word = word.removesuffix(ending)
    return "" if word in _EMPTY else word


def _ending(word: str) -> str:
    for ending in _CLEAR:
        if word.endswith(ending):
            return ending
    return word[-1] if word and len(word) != 2 and word[-1] in _DOUBTFUL else ""
