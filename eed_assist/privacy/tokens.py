"""Cutting masked text into the words that are counted, in any script."""

import re
from collections.abc import Iterator
from functools import lru_cache

import msgspec

from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import BLANK, COMMON
from eed_assist.sentences import sentences
from eed_assist.text import LETTER, UNSPACED

CACHED_TEXTS = 4096  # Several stages cut the same texts, so the results for this many are kept.
_KATAKANA = "[\u30a1-\u30fc]"  # a run of it is a word, and often a name
# A link, an address, a sum or a hyphenated pass phrase is one word.
_WORD = rf"[$€£¥₹]?{LETTER}+(?:(?:[.'’@/:+=?&%#-]{{1,3}}|(?<=\d),(?=\d)){LETTER}+)*"
_SLOT = rf"(?P<slot>{SLOT.pattern}|{BLANK}+)"
_TOKEN = re.compile(
    rf"{_SLOT}|{_KATAKANA}{{2,}}|(?P<unspaced>(?:(?!{_KATAKANA}{{2}})[{UNSPACED}])+)|{_WORD}"
)
# The same for ASCII, and quicker.
_ASCII_SPELLING = re.compile(_WORD.replace(LETTER, r"\w"), re.A)
_ASCII_TOKEN = re.compile(f"{_ASCII_SPELLING.pattern}|{_SLOT}", re.A)
_SENSITIVE = re.compile(r"\d\D?\d\D?\d|[@/$€£¥₹]")
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Token(msgspec.Struct, frozen=True, order=True, gc=False):
    start: int
    end: int
    word: str  # in lower case; "" for a slot
    text: str
    proper: bool = False  # it has a capital that the start of a sentence does not explain

    @property
    def unspaced(self) -> bool:
        return not self.word.isascii() and bool(_UNSPACED.match(self.word))

    @property
    def sensitive(self) -> bool:
        """Whether it could be a name, a sum, an id or a way to reach somebody."""
        return self.proper or (not self.word.isalpha() and bool(_SENSITIVE.search(self.word)))


class Sentence(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    tokens: tuple[Token, ...]


@lru_cache(maxsize=CACHED_TEXTS)
def tokenised(text: str) -> tuple[Sentence, ...]:
    return tuple([_sentence(text, *sentence.span()) for sentence in sentences(text)])


def ascii_spellings(text: str) -> list[str]:
    """Each word of an ASCII text as written, slots' names too. It is quicker than `tokenised`."""
    return _ASCII_SPELLING.findall(text)


def _sentence(text: str, start: int, end: int) -> Sentence:
    tokens: list[Token] = []
    for match in (_ASCII_TOKEN if text.isascii() else _TOKEN).finditer(text, start, end):
        written, first = match[0], match.start()
        if not match.lastgroup:
            word = written.casefold().replace("’", "'")
            proper = not written.islower() and _is_proper(written, not tokens)
            tokens.append(Token(first, match.end(), word, written, proper))
        elif match.lastgroup == "slot":
            tokens.append(Token(first, match.end(), "", written))
        else:
            tokens += _windows(written, first)
    return Sentence(start, end, tuple(tokens))


@lru_cache(maxsize=CACHED_TEXTS)
def _is_proper(written: str, opens: bool) -> bool:
    letters = written[opens:]
    common = re.split("['’]", written.lower())[0] in COMMON
    return len(written) > 1 and letters != letters.lower() and not common


def _windows(run: str, offset: int) -> Iterator[Token]:
    """Tokens for a script without spaces: every stretch that is as long as a short word."""
    # Two Han characters say about as much as three kana, or six letters of Thai.
    weights = [3 if char >= "\u3400" else 2 if char >= "\u3040" else 1 for char in run]
    end = weight = 0
    for start in range(len(run)):
        while weight < 6 and end < len(run):
            weight, end = weight + weights[end], end + 1
        yield Token(offset + start, offset + end, run[start:end], run[start:end])
        if end == len(run):
            return
        weight -= weights[start]


@lru_cache(maxsize=CACHED_TEXTS)
def words_in(text: str) -> frozenset[str]:
    return frozenset(token.word for one in tokenised(text) for token in one.tokens) - {""}


@lru_cache(maxsize=CACHED_TEXTS)
def proper_names(text: str) -> frozenset[str]:
    """The words that are written as names, such as those of countries, products and plans."""
    tokens = (token for sentence in tokenised(text[:2000]) for token in sentence.tokens)
    return frozenset(token.text for token in tokens if token.proper)
