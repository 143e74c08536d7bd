"""What the words of a text tell: its subject, whether it answers anything, and its wording."""

import re
from functools import lru_cache

import regex

from eed_assist.privacy.slots import FIELD_SLOT, SLOT
from eed_assist.sentences import sentences
from eed_assist.text import LETTER, UNSPACED, folded
from eed_assist.word_lists import read_word_lists

_WORDS = read_word_lists(__package__, "words")
_SHORT_FORMS: dict[str, str] = _WORDS["short_forms"]
_SHORT_FORM = re.compile(rf"\b(?:{'|'.join(_SHORT_FORMS)})\b(?!')")
_FILLER = re.compile(rf"(?<!\S)(?:{'|'.join(_WORDS['fillers'])})(?=[,.!?]*(?: |$))")
_ANSWER = re.compile(rf"\b(?:{'|'.join(_WORDS['answers'])})(?= ?[,.!;:，。] ?\w)")
# Gaps and punctuation go, but not those within a number, before a negative one, or round a slot.
_IGNORED = regex.compile(r"\d\K[^\w{}%]+(?=\d)(*SKIP)(*FAIL)|(?! ?(?<= )-\d|[{}%&#@])[\s\p{P}]")
_SMALL_TALK = frozenset(_WORDS["small_talk"].split())
FUNCTION_WORDS = _SMALL_TALK | frozenset(_WORDS["function_words"].split())
STEM_CHARS = 5
ANSWER_WORDS = 4  # subject words and figures in its statements, from which a reply is an answer
_FIGURE = re.compile(r"\d[\d.,:]*")
_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}+")
_INTRODUCTION = re.compile("|".join(_WORDS["introductions"]))
_CLOSING = "|".join(_WORDS["closings"])
CLOSINGS = re.compile(rf"(?<![^\W{UNSPACED}](?![{UNSPACED}]))(?:{_CLOSING})(?![a-z])")
THANKS_FOR = re.compile(
    rf"\b(?:{'|'.join(_WORDS['thanks_for'])})(?:(?!\b(?:{'|'.join(_WORDS['turning'])})\b)"
    r"[^,.;:!?\n])*",
    re.IGNORECASE,
)
YES_OR_NO = re.compile(rf"(?:{'|'.join(_WORDS['yes_or_no'])})\b", re.IGNORECASE)
YES_OR_NO_QUESTION = re.compile(rf"(?:{'|'.join(_WORDS['auxiliaries'])})\b.*\?$", re.IGNORECASE)
DEFERRAL = re.compile(rf"\b(?:{'|'.join(_WORDS['deferrals'])})", re.IGNORECASE)
_QUESTION_WORDS = frozenset(_WORDS["question_words"].split())
_AGAIN = re.compile("^(?:re|un|pre)(?=[a-z]{4})")


def cue(name: str) -> str:
    """A regular expression for any of the phrases that words.toml lists under a name."""
    return rf"(?:(?<![^\W\d])(?:{'|'.join(_WORDS[name])}))"


def telling_words(text: str) -> list[str]:
    """Its words but for numbers, greetings, thanks and the small words around those."""
    plain = _INTRODUCTION.sub(" ", text.casefold().replace("’", "'"))
    words = _WORD.findall(CLOSINGS.sub(" ", plain))
    return [word for word in words if word not in _SMALL_TALK and not any(map(str.isdigit, word))]


def content_words(text: str) -> list[str]:
    """The words that say what a text is about."""
    return [word for word in _long_words(text) if word not in _QUESTION_WORDS]


@lru_cache(maxsize=8192)
def subject_words(text: str) -> list[str]:
    """The content words of a masked text, without its slots, greetings, thanks and goodbyes."""
    return content_words(" ".join(telling_words(THANKS_FOR.sub(" ", SLOT.sub(" ", text)))))


@lru_cache(maxsize=32_768)
def holds_answer(reply: str) -> bool:
    """Whether a masked reply tells the customer something, unlike a courtesy or a question."""
    said = (one[0] for one in sentences(reply[:2000]))
    stated = " ".join(one for one in said if one[-1] not in "?？؟" and not DEFERRAL.search(one))
    # In scripts without spaces each character is listed, and about three make a word.
    words = sum(1 if len(word) > 1 else 1 / 3 for word in subject_words(stated))
    return words + len(_FIGURE.findall(stated)) + len(FIELD_SLOT.findall(stated)) >= ANSWER_WORDS


def _long_words(text: str) -> list[str]:
    words = _WORD.findall(text.casefold())
    return [w for w in words if w not in FUNCTION_WORDS and (len(w) > 2 or not w.isascii())]


def content_stems(text: str) -> tuple[str, ...]:
    """The starts of all but the small words: "returns" and "returned" share one."""
    return tuple(word[:STEM_CHARS].removesuffix("s") for word in _long_words(text))


def subject_stems(text: str) -> frozenset[str]:
    return frozenset(content_stems(" ".join(subject_words(text))))


@lru_cache(maxsize=8192)
def forms(word: str) -> frozenset[str]:
    """Two forms of one word, such as "tuning" and "retune", have one of these in common."""
    import tantivy  # the desk starts without it

    stemmer = tantivy.Filter.stemmer("english")
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(stemmer).build()
    return frozenset(analyzer.analyze(word) + analyzer.analyze(_AGAIN.sub("", word)))


def wording_key(text: str) -> str:
    """The same for replies that differ only in case, spacing, punctuation or a "please".

    One word can turn a long reply round ("approved", "declined"), so no share of equal characters
    shows that two mean the same. They must have the same words in the same order.
    """
    plain = folded(text).replace("’", "'")
    key = _SHORT_FORM.sub(lambda match: _SHORT_FORMS[match[0]], plain)
    key = _ANSWER.sub(r"\g<0>|", _FILLER.sub("", key))
    return _IGNORED.sub("", key) or plain
