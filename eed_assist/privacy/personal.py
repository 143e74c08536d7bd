"""Learning the words that vary with the customer and that no detector found: a town, a pet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from eed_assist.chat import Turn
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.tokens import Sentence, Token, tokenised, words_in
from eed_assist.privacy.variation import (
    VARYING_VALUES,
    Telling,
    customers_by_value,
    explained_values,
    place_of,
)
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD
from eed_assist.privacy.words import COMMON

MOST_TOKENS = 3  # in one value
BOTH_SIDES = 2  # a word is the team's if as many customers and agents each brought it up
CAPITALISED_NOUNS = 0.12  # a language with a larger share of capitalised words is like German
DOMINANT = 0.75  # a value with this share of its place is the team's, as its name is
EVERYWHERE = 0.1, 30  # so is a word that agents bring up in this share of the chats, and this many
# The share of the chats with a word in which it must stand where it varies: of those in which an
# agent wrote it, if its capital already speaks against it, and else of all.
CONFINED_PROPER, CONFINED = 0.3, 0.8


ChatTurns = Sequence[Sequence[Turn]]
Tokenised = Mapping[str, Sequence[Sentence]]


class _Vocabulary(NamedTuple):
    holders: Counter[str]  # the chats with each word
    told: Counter[str]  # those in which an agent wrote it
    team: set[str]  # spellings that are never a customer's own
    proper_nouns: set[str]  # words with a capital that both sides bring up


class _Use(NamedTuple):
    telling: Telling
    text: str
    tokens: Sequence[Token]
    before: str  # the word before it
    echoed: bool  # the customer wrote it first


def with_personal_words(lexicon: Lexicon, chats: ChatTurns) -> Lexicon:
    """`chats` are masked by the detectors."""
    texts = {text: tokenised(text) for text in {turn.text for turns in chats for turn in turns}}
    holders, told, team, proper_nouns = _team_words(chats, texts)
    places = {place: uses for place, uses in _uses(chats, texts, team).items() if _varies(uses)}
    varied: defaultdict[tuple[str, bool], set[int]] = defaultdict(set)
    for use in (use for uses in places.values() for use in uses):
        for token in use.tokens:
            varied[token.word, token.proper].add(use.telling.customer)
    confined = {
        word
        for (word, proper), seen in varied.items()
        if word not in proper_nouns
        and len(seen) >= (CONFINED_PROPER * told[word] if proper else CONFINED * holders[word])
    }
    others = _other_values(chats, texts, places, team)

    personal, mentions = {}, set()
    for place, uses in places.items():
        counts = customers_by_value([use.telling for use in uses])
        for use in _personal_uses(uses, counts, others[place], confined):
            slots = {value for value in others[place] if value.startswith("{")}
            kind = "mention" if use.echoed else _kind(slots)
            for token in (token for token in use.tokens if _is_open(token, team)):
                if token.word not in confined:  # it has other uses: "we accept Visa"
                    personal[
                        fingerprint(place_of(use.text, token.start, token.end), token.text)
                    ] = kind
                    continue
                personal[fingerprint(token.text)] = kind
                if token.word not in lexicon.words:
                    personal[fingerprint(token.word)] = kind
            if use.echoed and counts[use.telling.value] >= SHARED_WORD:
                mentions.add(fingerprint(use.before, use.telling.value.casefold()))
    return replace(
        lexicon,
        words=frozenset(word for word in lexicon.words if fingerprint(word) not in personal),
        proper=frozenset(word for word in lexicon.proper if fingerprint(word) not in personal),
        personal=personal,
        mentions=frozenset(mentions),
    )


def _kind(slots: set[str]) -> str:
    """What detectors found in the same place of other chats."""
    return next((kind for kind in ("name", "agent_name") if f"{{{kind}}}" in slots), "detail")


def _team_words(chats: ChatTurns, texts: Tokenised) -> _Vocabulary:
    """Count the words, and tell the team's by who brings them up."""
    holders, told = Counter[str](), Counter[str]()
    first = {"customer": Counter[str](), "agent": Counter[str]()}
    for turns in chats:
        seen, by_agent = set[str](), set[str]()
        for turn in turns:
            spelt = {t.word: _spelling(t) for one in texts[turn.text] for t in one.tokens}
            first[turn.role].update(spelt[word] for word in spelt.keys() - seen)
            seen.update(spelt)
            by_agent.update(spelt if turn.role == "agent" else ())
        holders.update(seen)
        told.update(by_agent)
    many = max(EVERYWHERE[0] * len(chats), EVERYWHERE[1])
    both = {text for text, n in (first["agent"] & first["customer"]).items() if n >= BOTH_SIDES}
    # Agents bring up towns too. But where every noun has a capital, that tells nothing.
    written = [t.proper for _, _, text in _replies(chats) for s in texts[text] for t in s.tokens]
    nouns = sum(written) > CAPITALISED_NOUNS * len(written)
    proper = set() if nouns else {text for text in both if text != text.casefold()}
    team = (both - proper) | {text for text, count in first["agent"].items() if count >= many}
    return _Vocabulary(holders, told, team, {text.casefold() for text in proper})


def _spelling(token: Token) -> str:
    return token.text if token.proper else token.word


def _is_open(token: Token, team: set[str]) -> bool:
    """Whether a token could be a customer's own word. Numbers are left to the facts."""
    word = token.word
    if word in COMMON or (token.text if token.proper else word) in team:
        return False
    return word[:1].isalpha() and word.partition("'")[0] not in COMMON


def _runs(
    text: str, found: Sequence[Sentence], team: set[str]
) -> Iterator[tuple[Sequence[Token], str]]:
    """Each stretch of open tokens, with the word before it. "New York" is one, though."""
    for tokens in (sentence.tokens for sentence in found):
        if not any(opens := [_is_open(token, team) for token in tokens]):
            continue
        fits = [opens[at] or (at > 0 and t.text.istitle()) for at, t in enumerate(tokens)]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + MOST_TOKENS, len(tokens)) + 1):
                if not fits[end - 1]:
                    break
                if any(opens[start:end]) and end - start < len(tokens):
                    yield tokens[start:end], word_before(text, tokens[start].start)


def word_before(text: str, start: int) -> str:
    """What a mention follows. Without spaces, the last two characters stand for a word."""
    last = "".join(text[max(0, start - 30) : start].split()[-1:]).casefold()
    return last if last.isascii() else last[-2:]


def _replies(chats: ChatTurns) -> Iterator[tuple[int, int, str]]:
    for number, turns in enumerate(chats):
        yield from ((number, at, t.text) for at, t in enumerate(turns) if t.role == "agent")


def _uses(chats: ChatTurns, texts: Tokenised, team: set[str]) -> dict[str, list[_Use]]:
    places: defaultdict[str, list[_Use]] = defaultdict(list)
    for number, at, text in _replies(chats):
        if not (runs := list(_runs(text, texts[text], team))):
            continue
        turns = chats[number]
        earlier = turns[max(0, at - 20) : at]
        brought = frozenset[str]().union(*(words_in(t.text) for t in earlier if t.role != "agent"))
        question = [turn.text for turn in earlier[-2:]]
        answers = [turn.text for turn in turns[at : at + 6] if turn.role == "agent"]
        for tokens, before in runs:
            start, end = tokens[0].start, tokens[-1].end
            echoed = all(token.word in brought for token in tokens)
            telling = Telling(text[start:end], number, answers if echoed else question)
            places[place_of(text, start, end)].append(_Use(telling, text, tokens, before, echoed))
    return places


def _varies(uses: Sequence[_Use]) -> bool:
    """Values that all start or end alike have a narrower place, which is judged instead."""
    if len(uses) < SHARED_WORD:
        return False
    values = {use.telling.value for use in uses}
    ends = [list(value) if uses[0].tokens[0].unspaced else value.split() for value in values]
    narrowest = len({parts[0] for parts in ends}) > 1 and len({parts[-1] for parts in ends}) > 1
    return narrowest or all(len(parts) == 1 for parts in ends)


def _other_values(
    chats: ChatTurns, texts: Tokenised, places: dict[str, list[_Use]], team: set[str]
) -> defaultdict[str, Counter[str]]:
    """The slots and the team's words that stand in the same places."""
    others: defaultdict[str, Counter[str]] = defaultdict(Counter)
    leads = {place.partition("\n")[0][-3:] for place in places}  # to skip most tokens quickly
    for text, times in Counter(text for _, _, text in _replies(chats) if places).items():
        for sentence in texts[text]:
            for token in sentence.tokens:
                lead = text[max(sentence.start, token.start - 3) : token.start].casefold()
                if lead in leads and not _is_open(token, team):
                    others[place_of(text, token.start, token.end)][token.text] += times
    return others


def _stem(use: _Use) -> str:
    return use.tokens[0].word[:4]


def _personal_uses(
    uses: Sequence[_Use], counts: Counter[str], others: Counter[str], confined: set[str]
) -> list[_Use]:
    """None, unless the place holds several values, and one recurs for no reason."""
    slots = sum(count for value, count in others.items() if value.startswith("{"))
    # "Acme", "Acme Ltd" and "Acmee" are one value.
    stems = Counter(_stem(use) for use in uses)
    if len(stems) + slots < VARYING_VALUES or others.total() - slots > len(uses) + slots:
        return []
    if max(counts.values()) < SHARED_WORD or (
        max(stems.values()) >= max(SHARED_DETAIL, DOMINANT * (len(uses) + slots))
    ):
        return []
    explained = explained_values([use.telling for use in uses])

    def suspect(use: _Use) -> bool:
        if any(token.proper for token in use.tokens):
            return True
        words = {token.word for token in use.tokens}
        recurs = counts[use.telling.value] >= SHARED_WORD or use.tokens[0].unspaced
        return recurs and confined >= words

    found = [use for use in uses if use.telling.value not in explained and suspect(use)]
    recurring = {use.telling.value for use in found if counts[use.telling.value] >= SHARED_WORD}
    return found if len(recurring) > len(explained) else []


def _learned_kind(text: str, token: Token, lexicon: Lexicon) -> str | None:
    kind = lexicon.personal.get(fingerprint(token.text))
    if kind or not token.proper:
        return kind
    return lexicon.personal.get(fingerprint(place_of(text, token.start, token.end), token.text))


def personal_stretches(text: str, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    """Where a text holds learned personal words, each with the capitalised words beside it."""
    for sentence in tokenised(text):
        tokens = sentence.tokens
        kinds = [_learned_kind(text, token, lexicon) for token in tokens]
        if not any(kinds):
            continue
        stretch = None
        for at, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
            joins = stretch is not None and not text[stretch[1] : token.start].strip(" ")
            if stretch and joins and (kind or token.proper):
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
