"""Keeping private details out of a pack's rules and word lists. Its chats are masked already."""

import re
import shlex
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.detectors.message import analyse_message
from eed_assist.privacy.detectors.name_resolution import agent_means
from eed_assist.privacy.detectors.numbers import has_long_number
from eed_assist.privacy.detectors.values import KnownNumbers, Span, find_values
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import hide_pattern
from eed_assist.privacy.pseudonyms import pseudonym_of
from eed_assist.privacy.slots import NAMES, slot
from eed_assist.retrieval.index import Index
from eed_assist.store.articles import current_articles
from eed_assist.store.rules import Rule, all_rules
from eed_assist.suggest.rules.matching import Phrases, spelling
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.topics.team_values import team_values

Chats = Callable[[], Iterable[Chat]]

_ANY_DIGIT = re.compile(r"\\d|\[[^\]]*0-9")
_SYNTAX = re.compile(r"\\[A-Za-z]|\{[\d,]*\}|\[[^\]]*\]|\(\?[a-z]+[:)]")
_GROUP = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"[^\W\d_]+")
_SPELT_OUT = re.compile(r"\d{4}|\w@")
_AS_WRITTEN = ("keep", "mode")
_OFFERED = ("saved", "approve")  # the other kinds' `text` only says which replies they are about
_FINDERS = ("block_phrase", "reword_phrase", "check")


def _hidden(text: str, hide: Sequence[re.Pattern[str]]) -> str:
    for pattern in hide:
        text = pattern.sub(slot("detail"), text)
    return text


def screened_lexicon(lexicon: Lexicon, hide: Sequence[str], originals: Chats) -> Lexicon:
    """The lexicon without its personal words, and what only hidden text taught it."""
    lexicon = lexicon.for_pack()
    if not hide:
        return lexicon
    patterns = [hide_pattern(pattern) for pattern in hide]

    def without_hidden() -> Iterator[Chat]:
        for chat in originals():
            turns = (msgspec.structs.replace(t, text=_hidden(t.text, patterns)) for t in chat.turns)
            yield Chat(chat.id, tuple(turns), chat.source)

    shown = learn(without_hidden)
    return replace(
        lexicon,
        words=lexicon.words & shown.known,
        proper=lexicon.proper & shown.known,
        facts=lexicon.facts & shown.facts,
        mentions=lexicon.mentions & shown.mentions,
    )


def is_shape(pattern: str, lexicon: Lexicon) -> bool:
    r"""Whether a `hide` pattern describes a kind of id, as CASE-\d+ does, and spells out nobody."""
    literal = _SYNTAX.sub(" ", pattern)
    choices = _GROUP.sub(lambda group: group[0].replace("|", " "), pattern).split("|")
    return (
        all(map(_ANY_DIGIT.search, choices))
        and not _SPELT_OUT.search(literal)
        and all(
            len(word) < 3 or (word.isupper() and len(word) < 5) or word.lower() in lexicon.ordinary
            for word in _WORD.findall(literal)
        )
    )


class _Detail(NamedTuple):
    text: str
    slot: str
    span: Span | None = None  # A name has none.


class MaskedRule(NamedTuple):
    rule: Rule  # with its private details as slots
    details: list[str]  # those in the words that it would put before an agent


def shown_values(db: Database, index: Index) -> set[str]:
    """The team's values. Of replies only a pack's count, as others may hold a customer's detail."""
    packed = Rulebook([rule for rule in all_rules(db) if rule.origin == "pack"])
    return team_values(db, index, packed.approved_texts)


def shown_texts(db: Database, index: Index) -> Iterator[Chat]:
    """What any agent can read already: the masked chats, and each public article as a chat."""
    for article in (one for one in current_articles(db) if not one.internal):
        yield Chat(article.id, (Turn("agent", f"{article.title}\n{article.text}"),))
    yield from (chat for _, chat in index.chats())


def rule_masker(
    rules: Sequence[Rule], lexicon: Lexicon, originals: Chats, visible: Chats, known: Set[str]
) -> Callable[[Rule], MaskedRule]:
    """A function that masks any of these rules.

    A name, id or contact in a rule is private if the chats hold it and nothing `visible` does.
    One that no chat holds is its author's own writing, and stays. So does a `known` value.
    """
    hide = [hide_pattern(rule.text) for rule in rules if rule.kind == "hide"]
    keep = Phrases(rule.text for rule in rules if rule.kind == "keep")
    worded = [rule for rule in rules if rule.kind not in ("hide", *_AS_WRITTEN)]
    texts = [keep.pattern.sub(".", t) for r in worded for t in (r.text, r.replacement, r.title)]
    numbers = _numbers_in(originals() if any(map(has_long_number, texts)) else ())
    found = {one.text: one for text in texts for one in _details(text, lexicon, known, numbers)}
    public = _held(found.values(), visible)
    private = Phrases(_held((one for one in found.values() if one.text not in public), originals))

    def screened(text: str, details: list[str]) -> str:
        def as_slot(match: re.Match[str]) -> str:
            details.append(match[0])
            return slot(found[private.which(match)].slot)

        parts, done = list[str](), 0
        for start, end in [*(kept.span() for kept in keep.pattern.finditer(text)), (len(text), -1)]:
            details += (match[0] for each in hide for match in each.finditer(text[done:start]))
            parts += private.pattern.sub(as_slot, _hidden(text[done:start], hide)), text[start:end]
            done = end
        return "".join(parts)

    def mask(rule: Rule) -> MaskedRule:
        shown: list[str] = []
        text = screened(rule.text, shown if rule.kind in _OFFERED else [])
        replacement, title = screened(rule.replacement, shown), screened(rule.title, shown)
        clean = msgspec.structs.replace(rule, text=text, replacement=replacement, title=title)
        return MaskedRule(clean, list(dict.fromkeys(shown)))

    return mask


def screened_rules(
    rules: Sequence[Rule], lexicon: Lexicon, originals: Chats, visible: Chats, known: Set[str]
) -> tuple[list[Rule], list[str]]:
    """The rules that may travel, and a sentence on each that stays here.

    Words that an agent would be offered arrive as the lead wrote them, or not at all.
    """
    mask = rule_masker(rules, lexicon, originals, visible, known)
    travelling, remarks = [], []
    for rule in rules:
        if rule.kind == "hide" and not is_shape(rule.text, lexicon):
            remarks.append(
                f"The hide pattern {rule.text!r} may spell out a detail, so it stays here. "
                "The pack's chats are masked by it."
            )
            continue
        clean, details = (rule, []) if rule.kind in ("hide", *_AS_WRITTEN) else mask(rule)
        if rule.kind in _FINDERS and clean.text != rule.text:
            remarks.append(f"The rule on {rule.text!r} holds a masked detail, so it stays here.")
        elif details:
            remarks.append(_question(rule, details))
            # The lead did not want the old wording either.
            travelling += [Rule("block", clean.text, origin=rule.origin)] * (rule.kind == "reword")
        else:
            travelling.append(clean)
    return travelling, remarks


def _question(rule: Rule, details: Sequence[str]) -> str:
    words = rule.title if rule.kind == "saved" and rule.title else rule.replacement or rule.text
    return (
        f"Held back: {textwrap.shorten(words, 60, placeholder='…')!r}. "
        f"Is {' or '.join(map(repr, details))} a customer's? If so, reword it in `eed-assist "
        f"review`. If not, run `eed-assist keep {shlex.join(details)}` and pack again."
    )


def _details(
    text: str, lexicon: Lexicon, known: Set[str], numbers: KnownNumbers
) -> Iterator[_Detail]:
    """What may be a name, an id or a contact. Prices and dates are policy."""
    message = analyse_message(text, True, lexicon, known=numbers)
    for word in _WORD.findall(message.rest):
        if word.istitle() and word.lower() not in lexicon.known:
            yield _Detail(word, "person")
    for mention in message.mentions:
        if kind := agent_means(mention, lexicon):
            yield _Detail(mention.text, kind)
    for span in (one for one in message.spans if one.key not in known):
        if _identifies(span):
            kind = span.kind if span.kind in NAMES else "reference"
            yield _Detail(text[span.start : span.end], kind, span)


def _identifies(span: Span) -> bool:
    return span.kind not in ("amount", "date", "time", "day") and span.end - span.start > 4


def _numbers_in(chats: Iterable[Chat]) -> KnownNumbers:
    texts = filter(has_long_number, (_joined(chat.turns) for chat in chats))
    return KnownNumbers(span for text in texts for span in find_values(text)[0])


def _held(details: Iterable[_Detail], chats: Chats) -> set[str]:
    """Those of the details that stand in some chat, however they are spelt there."""
    spans = {one.text: one.span for one in details}
    phrases, numbers = Phrases(spans), KnownNumbers(filter(None, spans.values()))
    wanted = {span.key for span in spans.values() if span}
    found, found_keys = set[str](), set[str]()
    for text in (_joined(chat.turns) for chat in chats()) if spans else ():
        found.update(phrases.within(text))
        values = find_values(text, known=numbers)[0] if wanted else ()
        found_keys |= wanted.intersection(span.key for span in values if _identifies(span))
        if len(found) == len(phrases.phrases):
            break
    spelt = set(map(spelling, found))
    return {
        text
        for text, span in spans.items()
        if spelling(text) in spelt or (span and span.key in found_keys)
    }


def _joined(turns: Sequence[Turn]) -> str:
    """A chat that came back from an agent is masked, so any value left in it is the team's."""
    text = " | ".join(f"{turn.author or ''} | {turn.text}" for turn in turns)
    return find_values(text, ())[1] if pseudonym_of(turns).identifiers else text
