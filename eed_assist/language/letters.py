"""Taking a masked mail apart into its greeting, the paragraphs of its body and its closing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from itertools import product
from typing import NamedTuple

from eed_assist.chat import digest
from eed_assist.language.words import telling_words, wording_key
from eed_assist.privacy.slots import PEOPLE, SLOT
from eed_assist.sentences import paragraphs, sentences

GAP = "\n\n"  # between two paragraphs
OWN_NAMES = PEOPLE - {"person"}  # the slots of a text that suits any customer
LONG_CHARS = 160  # a reply of one line and fewer characters is a chat message, and stays whole
# The most lines of a greeting or a signature, and the most characters in each of them.
FRAME_LINES, FRAME_LINE_CHARS = 4, 40
# A stock sentence stands beside at least this many different answers, in this share of the letters.
STOCK_ANSWERS, STOCK_SHARE = 3, 0.04
BOUND_SHARE = 0.75  # of its uses; a sentence that has one companion this often belongs to it
FULL_CHARS = 120  # a longer sentence is no stock sentence, and no likelier to be the answer

_INLINE_GREETING = re.compile(r"(?:[^\W\d]+ ){0,2}\{(?:full_|sur)?name\}(?: [-–—] |[,!:] )")
_INLINE_SIGNATURE = re.compile(r"(?:,|(?<=[.!?])) (?:[^\W\d]+ ?){0,3},? ?\{agent_name\}$")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")


class Letter(NamedTuple):
    opening: str
    paragraphs: tuple[str, ...]
    closing: str

    @property
    def body(self) -> str:
        return GAP.join(self.paragraphs)

    @property
    def parts(self) -> tuple[str, ...]:
        """The texts that can be offered by themselves: the body, and each of several paragraphs."""
        return self.body, *(self.paragraphs if len(self.paragraphs) > 1 else ())


def is_greeting_or_signature(paragraph: str) -> bool:
    """Whether a paragraph is only something like "Dear {name}," or "Best wishes, {agent_name}"."""
    lines = paragraph.strip().splitlines()
    if not 0 < len(lines) <= FRAME_LINES or max(map(len, lines)) > FRAME_LINE_CHARS:
        return False
    words = telling_words(SLOT.sub(" ", lines[0]))
    named = not OWN_NAMES.isdisjoint(SLOT.findall(paragraph))
    addresses = lines[0].rstrip().endswith((",", "，", "、", "،"))
    return "?" not in paragraph and len(words) <= (3 if addresses else 1 if named else 0)


def split_letter(text: str, stock: Set[int] = frozenset(), *, for_mail: bool = False) -> Letter:
    """`stock` holds the keys of the sentences with which the team opens and closes any reply.

    A short line is a chat message and stays whole, unless it is wanted `for_mail`.
    """
    inline, signed = (
        _INLINE_GREETING.match(text),
        _INLINE_SIGNATURE.search(text[-FRAME_LINE_CHARS:]),
    )
    if "\n" not in text and len(text) < LONG_CHARS and not (inline and (signed or for_mail)):
        return Letter("", (text,), "")
    found, start, end = paragraphs(text), 0, len(text)
    if len(found) > 1 and is_greeting_or_signature(found[-1][0]):
        end = found[-1].start()
    elif inline and signed:  # "Hi {name}, it does, cheers, {agent_name}"
        end -= len(signed[0])
    first_line = text.partition("\n")[0]
    if is_greeting_or_signature(first_line):
        start = len(first_line)
    elif inline:
        start = inline.end()
    inner = sentences(text[start:end])
    kept = [one for one in inner if stock_key(one[0]) not in stock] if stock else inner
    if not kept:
        return Letter("", (text,), "")
    start, end = start + kept[0].start(), start + kept[-1].end()
    opening, body = text[:start].strip(), text[start:end]
    if inline and start == inline.end():  # "Hey {name} - it does." becomes two paragraphs
        opening, body = opening.rstrip("-–—,!: ") + ",", body[0].upper() + body[1:]
    return Letter(opening, with_their_lists(body), text[end:].lstrip(", ").strip())


def with_their_lists(body: str) -> tuple[str, ...]:
    """The paragraphs of a body. A list belongs to the paragraph that announces it."""
    found: list[str] = []
    for paragraph in (one[0].rstrip() for one in paragraphs(body)):
        if found and (_LIST_ITEM.match(paragraph) or found[-1].endswith((":", "："))):
            found[-1] += GAP + paragraph
        else:
            found.append(paragraph)
    return tuple(found)


def stock_key(sentence: str) -> int:
    return digest(wording_key(sentence))


def stock_sentences(replies: Iterable[str]) -> tuple[int, ...]:
    """The keys of sentences such as "Thanks for writing to us.", which frame any answer.

    The core of a reply is its longest rare sentence. A stock sentence is short, holds no figure,
    and stands in many replies whose cores differ, nearly always without being the core itself.
    One that mostly comes with the same sentence of an answer is part of that answer.
    """
    letters = [[one[0] for one in sentences(split_letter(reply).body)] for reply in replies]
    keyed = [{stock_key(sentence): sentence for sentence in letter} for letter in letters]
    uses = Counter(key for letter in keyed for key in letter)
    cores: dict[int, set[int]] = defaultdict(set)
    as_core: Counter[int] = Counter()
    for letter in filter(None, keyed):
        weights = {
            key: min(len(sentence), FULL_CHARS) * math.log(1 + len(keyed) / uses[key])
            for key, sentence in letter.items()
        }
        as_core[core := max(weights, key=weights.__getitem__)] += 1
        for key, sentence in letter.items():
            if len(sentence) < FULL_CHARS and not any(map(str.isdigit, sentence)):
                cores[key].add(core)
    stock = {
        key
        for key, beside in cores.items()
        if len(beside) >= STOCK_ANSWERS
        and uses[key] >= max(STOCK_SHARE * len(keyed), STOCK_ANSWERS * as_core[key])
    }
    together = Counter(
        pair for letter in keyed for pair in product(letter.keys() & stock, letter.keys() - stock)
    )
    bound = {key for (key, _), count in together.items() if count >= BOUND_SHARE * uses[key]}
    return tuple(sorted(stock - bound))
