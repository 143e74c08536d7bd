"""Learning the words that vary with the customer and that no detector found: a town, a pet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from eed_assist.chat import Turn
from eed_assist.privacy.detectors.sums_and_dates import is_calendar_word
from eed_assist.privacy.learning.sources import Sources
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.mentions import IN_SOME_PLACES, MOST_TOKENS, placed, word_before
from eed_assist.privacy.tokens import Sentence, Token, tokenised, words_in
from eed_assist.privacy.variation import (
    TITLE,
    VARYING_VALUES,
    ValueMention,
    customers_by_value,
    explained_values,
    place_of,
)
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES
from eed_assist.text import without_accents

# A word is the team's if customers wrote it first in this many chats, and so did agents.
BOTH_SIDES = 2
# If a larger share of words is capitalised, the language capitalises all nouns, as German does.
CAPITALISED_NOUNS = 0.12
STEM = 4  # Two words that start with the same so many letters count as forms of one word.
# A value that fills this share of a place is the team's own, such as the company's name.
DOMINANT = 0.75
# A word is also the team's if agents wrote it first in 10% of the chats, and in 30 at least.
EVERYWHERE = 0.1, 30
# A capitalised word is personal wherever it stands if, in this share of the chats in which an agent
# wrote it, it stands in a place whose value varies.
CONFINED_PROPER = 0.3
CONFINED = 0.8  # For a word in lower case the share is this, of all the chats that have it.


ChatTurns = Sequence[Sequence[Turn]]
Tokenised = Mapping[str, Sequence[Sentence]]


class _Vocabulary(NamedTuple):
    holders: Counter[str]  # the chats with each word
    told: Counter[str]  # those in which an agent wrote it
    team: set[str]  # spellings that are never a customer's own
    proper_nouns: set[str]  # words with a capital that both sides bring up


class _Use(NamedTuple):
    told: ValueMention  # the value as the reply gave it
    text: str
    tokens: Sequence[Token]
    before: str  # the word before it
    echoed: bool  # the customer wrote it first


def with_personal_words(
    lexicon: Lexicon, chats: ChatTurns, originals: ChatTurns, sources: Sources
) -> Lexicon:
    """Add the personal words to a lexicon. `chats` are the `originals` after masking."""
    texts = {text: tokenised(text) for text in {turn.text for turns in chats for turn in turns}}
    holders, told, team, proper_nouns = _team_words(chats, texts)
    found = _uses(chats, originals, texts, team)
    places = {place: uses for place, uses in found.items() if _varies(uses)}
    others = _other_values(chats, texts, places, team)
    # A word that stands alone in a place that many were told is part of a fact there.
    steady = {
        token.word
        for place, uses in places.items()
        if len(uses) >= SHARED_DETAIL and not others[place]
        if len({use.told.value for use in uses}) == 1
        for token in uses[0].tokens
        if len(uses[0].tokens) == 1
    }
    varied: defaultdict[tuple[str, bool], set[int]] = defaultdict(set)
    for use in (use for uses in places.values() for use in uses):
        for token in use.tokens:
            varied[token.word, token.proper].add(use.told.customer)
    confined = {
        word
        for (word, proper), seen in varied.items()
        if len(seen) >= (CONFINED_PROPER * told[word] if proper else CONFINED * holders[word])
    }
    capitalised = {t.text for found in texts.values() for s in found for t in s.tokens if t.proper}
    everywhere = confined - proper_nouns - steady

    personal, mentions = dict[str, str](), set[str]()
    for place, uses in places.items():
        counts = customers_by_value([use.told for use in uses])
        calendar = _calendar_words(uses, team)
        for use in _personal_uses(uses, counts, others[place], confined, capitalised):
            if not (own := [t for t in use.tokens if _is_open(t, team) and t.word not in calendar]):
                continue
            slots = {value for value in others[place] if value.startswith("{")}
            kind = "mention" if use.echoed else _kind(slots)
            for token in own:
                entries = {fingerprint(token.text): kind}
                if token.word not in everywhere:
                    entries = {
                        fingerprint(token.text): IN_SOME_PLACES,
                        placed(use.text, token): kind,
                    }
                elif token.word not in lexicon.words:
                    entries[fingerprint(token.word)] = kind
                personal.update(entries)
                sources.add("personal", entries, use.told.customer)
            if use.echoed and counts[use.told.value] >= SHARED_WORD:
                mentions.add(mention := fingerprint(use.before, use.told.value.casefold()))
                sources.add("mentions", [mention], use.told.customer)
    return replace(
        lexicon,
        words=frozenset(word for word in lexicon.words if not personal.get(fingerprint(word))),
        proper=frozenset(word for word in lexicon.proper if not personal.get(fingerprint(word))),
        personal=personal,
        mentions=frozenset(mentions),
    )


def _calendar_words(uses: Sequence[_Use], team: set[str]) -> set[str]:
    """The words of a place that say when. They vary with the question, but are nobody's own.

    One that is also a name, as June is, counts only if the place holds nothing but such words.
    """
    words = {token.word for use in uses for token in use.tokens if _is_open(token, team)}
    calendar = set(filter(is_calendar_word, words))
    return calendar if calendar == words else calendar - AMBIGUOUS_NAMES - GIVEN_NAMES


def _kind(slots: set[str]) -> str:
    """The slot for a personal word, going by the slots that other chats have in the same place."""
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
    # Capitalised words do not count as the team's, since agents bring up towns too. That exception
    # is dropped where every noun has a capital.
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
    """Each stretch of tokens that could be a customer's own, with the word before it.

    A capitalised common word may be a part of one, as in "New York".
    """
    for tokens in (sentence.tokens for sentence in found):
        if not any(opens := [_is_open(token, team) for token in tokens]):
            continue
        fits = [
            opens[at] or (at > 0 and t.text.istitle() and not TITLE.match(t.text))
            for at, t in enumerate(tokens)
        ]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + MOST_TOKENS, len(tokens)) + 1):
                if not fits[end - 1]:
                    break
                if any(opens[start:end]) and end - start < len(tokens):
                    yield tokens[start:end], word_before(text, tokens[start].start)


def _replies(chats: ChatTurns) -> Iterator[tuple[int, int, str]]:
    for number, turns in enumerate(chats):
        yield from ((number, at, t.text) for at, t in enumerate(turns) if t.role == "agent")


def _uses(
    chats: ChatTurns, originals: ChatTurns, texts: Tokenised, team: set[str]
) -> dict[str, list[_Use]]:
    places: defaultdict[str, list[_Use]] = defaultdict(list)
    for number, at, text in _replies(chats):
        if not (runs := list(_runs(text, texts[text], team))):
            continue
        # The context is read unmasked, so that a price can show which product it goes with.
        turns = originals[number]
        earlier = turns[max(0, at - 20) : at]
        brought = {w for t in earlier if t.role != "agent" for w in words_in(t.text)}
        question = [turn.text for turn in earlier[-2:]]
        answers = [turn.text for turn in turns[at : at + 6] if turn.role == "agent"]
        for tokens, before in runs:
            start, end = tokens[0].start, tokens[-1].end
            echoed = all(_is_among(token.word, brought) for token in tokens)
            told = ValueMention(text[start:end], number, answers if echoed else question)
            places[place_of(text, start, end)].append(_Use(told, text, tokens, before, echoed))
    return places


def _is_among(word: str, words: set[str]) -> bool:
    """Whether a word, or another form of it, is one of some: "Kraków" and "w Krakowie"."""
    if word in words:
        return True
    stem = without_accents(word)[: max(min(STEM, len(word) - 1), STEM - 1)]
    return any(without_accents(other).startswith(stem) for other in words if other[0] == word[0])


def _varies(uses: Sequence[_Use]) -> bool:
    """Whether a place is worth judging.

    If all its values start or end with the same word, the narrower place without that word is
    judged instead.
    """
    if len(uses) < SHARED_WORD:
        return False
    values = {use.told.value for use in uses}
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
                if not token.word or (lead in leads and not _is_open(token, team)):
                    others[place_of(text, token.start, token.end)][token.text] += times
    return others


def _personal_uses(
    uses: Sequence[_Use],
    counts: Counter[str],
    others: Counter[str],
    confined: set[str],
    capitalised: set[str],
) -> list[_Use]:
    """The uses of a place that hold a personal word.

    There are none unless the place holds several values, and nothing in the chats explains which
    one is used.
    """
    slots = sum(count for value, count in others.items() if value.startswith("{"))
    # "Acme", "Acme Ltd" and "Acmee" are one value.
    stems = Counter(use.tokens[0].word[:STEM] for use in uses)
    # If every value only repeats the customer's words, two different values are enough to show that
    # the place varies.
    echoes = all(use.echoed for use in uses)
    total = len(uses) + slots
    if len(stems) + slots < VARYING_VALUES - echoes or others.total() - slots > total:
        return []
    dominant = max(stems.values()) >= max(SHARED_DETAIL, DOMINANT * total)
    if max(counts.values()) < SHARED_WORD or (dominant and not (echoes and len(stems) > 2)):
        return []
    explained = explained_values([use.told for use in uses])

    def suspect(use: _Use) -> bool:
        if any(token.text in capitalised for token in use.tokens):
            return True
        recurs = counts[use.told.value] >= SHARED_WORD or use.tokens[0].unspaced
        return recurs and confined >= {token.word for token in use.tokens}

    found = [use for use in uses if use.told.value not in explained and suspect(use)]
    recurring = {use.told.value for use in found if counts[use.told.value] >= SHARED_WORD}
    return found if len(recurring) > 2 * len(explained) else []
