"""Finding learned personal words in a text: to mask them, and to fill {mention} from a chat."""

from collections.abc import Iterator, Set

from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.tokens import Token, ascii_spellings, tokenised
from eed_assist.privacy.variation import place_of

MOST_TOKENS = 3  # A personal value, such as a town's name, has at most this many tokens.
# The lexicon has this for a word that is personal only in some sentences, and not in "we accept
# Visa".
IN_SOME_PLACES = ""


def word_before(text: str, start: int) -> str:
    """The word before a position. In a script without spaces, it is the last two characters."""
    last = "".join(text[max(0, start - 30) : start].split()[-1:]).casefold()
    return last if last.isascii() else last[-2:]


def placed(text: str, token: Token) -> str:
    return fingerprint(place_of(text, token.start, token.end), token.text)


def _kind(text: str, token: Token, lexicon: Lexicon, echoed: Set[str]) -> str | None:
    kind = lexicon.personal.get(fingerprint(token.text))
    if kind != IN_SOME_PLACES:
        return kind
    return "mention" if token.text in echoed else lexicon.personal.get(placed(text, token))


def personal_stretches(
    text: str, lexicon: Lexicon, echoed: Set[str] = frozenset()
) -> Iterator[tuple[int, int, str]]:
    """Where a text holds personal words, each with the capitalised words beside it.

    `echoed` has the words that a reply in the same chat showed to be personal.
    """
    if text.isascii() and lexicon.personal.keys().isdisjoint(
        map(fingerprint, ascii_spellings(text))
    ):
        return
    for sentence in tokenised(text):
        tokens, stretch = sentence.tokens, None
        for at, token in enumerate(tokens):
            kind = _kind(text, token, lexicon, echoed)
            if stretch and (kind or token.proper) and not text[stretch[1] : token.start].strip(" "):
                stretch = stretch[0], token.end, stretch[2]
            elif kind:
                if stretch:
                    yield stretch
                first = tokens[at - 1] if at > 1 else token
                leads = first.text.istitle() and text[first.end : token.start] == " "
                stretch = first.start if leads else token.start, token.end, kind
        if stretch:
            yield stretch


def mentioned(text: str, before: str, lexicon: Lexicon) -> Iterator[str]:
    """The values in a customer's text that replies repeat after the word `before`."""
    for sentence in tokenised(text):
        for at, first in enumerate(sentence.tokens):
            for last in sentence.tokens[at : at + MOST_TOKENS]:
                value = text[first.start : last.end]
                if fingerprint(before, value.casefold()) in lexicon.mentions:
                    yield value
