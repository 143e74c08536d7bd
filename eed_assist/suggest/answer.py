"""From a situation to three different, good suggestions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from eed_assist.chat import Source
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.terms import content_terms, terms
from eed_assist.suggest import checks
from eed_assist.suggest.consensus import Consensus
from eed_assist.suggest.exemplars import PastPair, exemplar, familiar, nearest_pairs
from eed_assist.suggest.pool import Entry
from eed_assist.suggest.results import Answer, ConfidenceLevel, Suggestion
from eed_assist.suggest.situation import Situation
from eed_assist.text import USABLE, folded, similarities

SUGGESTIONS = 3
EXEMPLARS = 5  # shown when no model says how many
CANDIDATES = 40  # likeliest past replies that may be chosen
DECODED_SHARE = 0.03  # the decoded replies' weight as evidence, beside 1 for the past ones
REPEATED = 0.6  # agents seldom say the same thing twice in one chat
# The chance that a suggestion is usable, by the weight it covers; see docs/quality.md.
CALIBRATION = (0.0, 0.08, 0.36, 0.52, 1.0), (0.0, 0.04, 0.31, 0.5, 0.95)
UNFAMILIAR = 0.05  # the most weight that counts when nothing like the chat was seen
LIKELY, POSSIBLE = 0.3, 0.08


@dataclass(slots=True)
class Option:
    template: str
    text: str
    folded: str
    source: Source
    weight: float = 0.0
    favour: float = 1.0
    entry: Entry | None = None
    exemplar: int | None = None  # the one that a decoded reply was written from


def answer(situation: Situation, draft: str = "", source: Source | None = None) -> Answer:
    past, decoded = _past(situation), _decoded(situation) if source != "history" else []
    saved = _saved(situation) if source in (None, "saved") else []
    evidence = past + decoded + saved
    options = {
        "model": decoded,
        "history": past[:CANDIDATES],
        "saved": saved,
        None: saved + decoded + past[:CANDIDATES],
    }[source]
    if draft.strip():
        options = evidence = _narrowed(situation, draft, saved + decoded + past, source)

    weights = np.array([option.weight for option in evidence], np.float32)
    texts = [option.folded for option in evidence]
    said = [folded(turn.text[:300]) for turn in situation.turns[-40:] if turn.role == "agent"]
    repeats = similarities(said, texts, USABLE).any(0) if said and texts else False
    weights = np.where(repeats, REPEATED * weights, weights)
    consensus = Consensus(
        [option.folded for option in options], texts, weights / (weights.sum() or 1)
    )

    @cache
    def passes(row: int) -> bool:
        return _passes(situation, options[row], asked_for=bool(draft.strip()))

    favour = np.array([option.favour for option in options], np.float32)
    if source == "model" and situation.generator and situation.generator.manifest.query == "paper":
        rows = consensus.choose_after(0, SUGGESTIONS, favour, passes)
    else:
        needed = np.array([option.source == "model" for option in options], bool)
        rows = consensus.choose(SUGGESTIONS, favour, passes, needed)

    library, pool, last = situation.library, situation.pool, situation.context[-1]
    writing = situation.writing if source != "history" else None
    weighed = bool(writing and situation.model_exemplars)
    if writing and weighed:
        pairs, shares = situation.model_exemplars, writing.weights
    else:
        first = [entry.reply.id for row in rows if (entry := options[row].entry)]
        pairs, shares = nearest_pairs(library, pool, first, EXEMPLARS)
    order = sorted(range(len(pairs)), key=lambda place: -shares[place])
    known = familiar(library.index, pool, last)
    suggestions = tuple(
        _suggestion(
            situation,
            options[row],
            min(consensus.support(row), 1 if known else UNFAMILIAR),
            [evidence[place] for place in consensus.backers(row)],
            [(place, pairs[place]) for place in order],
        )
        for row in rows
    )
    exemplars = tuple(exemplar(library, pairs[place], shares[place], last) for place in order)
    return Answer(suggestions, exemplars, "model" if weighed else "retrieval", known)


def _option(situation: Situation, template: str, source: Source) -> Option:
    text = situation.reading.fill(template)
    # A slot left open is work for the agent.
    favour = 0.8 if "{" in text and SLOT.search(text) else 1.0
    return Option(template, text, folded(text), source, favour=favour)


def _past(situation: Situation) -> list[Option]:
    pool = situation.pool
    options: dict[str, Option] = {}
    for entry in pool.entries:
        if not (template := entry.offered):
            continue
        if "{" in template:
            option = _option(situation, template, "history")
        else:
            option = Option(template, template, entry.folded, "history")
        option.entry = entry
        option.favour *= entry.freshness * (1.5 if entry.reply.id in pool.own else 1)
        options.setdefault(option.folded, option).weight += pool.ranking[entry.reply.id]
    return list(options.values())


def _decoded(situation: Situation) -> list[Option]:
    rules = situation.library.rules
    options = []
    for decoded in situation.decoded:
        # What a rule has reworded is no longer what beam search produced.
        if not rules.restricts or rules.offer(decoded.text) == decoded.text:
            option = _option(situation, decoded.text, "model")
            option.weight, option.exemplar = DECODED_SHARE * decoded.share, decoded.exemplar
            options.append(option)
    return options


def _saved(situation: Situation) -> list[Option]:
    """Saved replies near a likely past reply, or whose own words match the customer's."""
    index, saved = situation.library.index, situation.library.rules.saved
    if not saved:
        return []
    telling = {
        term for term in terms(situation.context[-1].text) if index.document_frequency(term) < 0.05
    }
    likely = [entry.folded for entry in situation.pool.entries[:20]]
    nearness = similarities([folded(text) for text in saved], likely, 0.5).max(1, initial=0)
    options = []
    for (template, title), near in zip(saved.items(), nearness, strict=True):
        matched = len(content_terms(telling, template)) + 2 * len(content_terms(telling, title))
        if near or matched >= 2:
            option = _option(situation, template, "saved")
            option.favour *= 1.25
            option.weight = 0.04 * min(matched, 5) * (matched >= 2)
            options.append(option)
    return options


def _narrowed(
    situation: Situation, draft: str, options: list[Option], source: Source | None
) -> list[Option]:
    """The options that start as the draft does, or else hold its words, from all the history."""
    library, typed = situation.library, folded(draft)
    options = options + [_option(situation, text, "saved") for text in library.rules.saved]
    for entry in library.entries([r.id for r in library.index.containing(draft[:200], 40)]):
        if entry.offered and entry.reply.language in (
            "",
            situation.pool.language or entry.reply.language,
        ):
            options.append(_option(situation, entry.offered, "history"))
            options[-1].entry = entry
    words = [re.compile(rf"(?<![a-z]){re.escape(word)}") for word in terms(draft)[:30]]
    kept = []
    for option in options:
        if source not in (None, option.source):
            continue
        starts = option.folded.startswith(typed)
        held = sum(bool(word.search(option.folded)) for word in words)
        if starts or (words and held >= 0.75 * len(words)):
            option.favour *= 1 if starts else 0.05
            option.weight = (option.weight + 1e-4) * (1 if starts else 0.2)
            kept.append(option)
    return sorted(kept, key=lambda option: -option.weight)[:CANDIDATES]


def _passes(situation: Situation, option: Option, asked_for: bool) -> bool:
    reading = situation.reading
    if not option.text.strip() or (
        not asked_for and checks.asks_again(option.template, reading.given)
    ):
        return False
    if option.source == "model":
        sources = [turn.text for turn in situation.turns]
        sources += [pair.reply for pair in situation.model_exemplars]
        if checks.broken(option.template) or not checks.grounded(option.template, sources):
            return False
        if situation.pool.language and not _in_language(situation, option.template):
            return False
    return reading.allows(option.text, written=option.source != "model")


def _in_language(situation: Situation, template: str) -> bool:
    """The pool holds only the chat's language, so a reply in it is made of the pool's words."""
    unknown = set(terms(template))
    for entry in situation.pool.entries:
        unknown.difference_update(terms(entry.reply.text))
        if not unknown:
            return True
    return False


def _suggestion(
    situation: Situation,
    option: Option,
    support: float,
    backers: Sequence[Option],
    shown: Sequence[tuple[int, PastPair]],
) -> Suggestion:
    confidence = float(np.interp(support, *CALIBRATION))
    cue: ConfidenceLevel = (
        "likely" if confidence >= LIKELY else "possible" if confidence >= POSSIBLE else "guess"
    )
    alike = similarities([folded(option.template)], [folded(pair.reply) for _, pair in shown])[0]
    fed = [
        spot
        for spot, (place, _) in enumerate(shown)
        if alike[spot] >= 0.6 or place == option.exemplar
    ]
    if option.source == "model":
        chats = [pair.key for _, pair in shown] if situation.model_exemplars else []
        fed = fed or ([int(alike.argmax())] if chats else [])
    elif option.entry:
        pool, reply = situation.pool, option.entry.reply.id
        hit = pool.hit(reply)
        use = situation.library.index.last_use(reply) if hit is None else (pool.hits.chats[hit],)
        chats = list(use[:1]) if use else []
    else:
        chats = []
    check = _check(situation, option, backers)
    return Suggestion(
        option.text,
        option.source,
        option.template,
        confidence,
        cue,
        check,
        tuple(fed),
        tuple(chats),
    )


def _check(situation: Situation, option: Option, backers: Sequence[Option]) -> str | None:
    rules = situation.library.rules
    if match := rules.check.pattern.search(option.text):
        return f'holds "{match[0]}"'
    if reason := checks.commitment(option.template):
        return reason
    if option.source == "saved" or rules.approves(option.template):
        return None
    replies = {entry.reply for o in (option, *backers) if (entry := o.entry)}
    if any(reply.id in situation.pool.own for reply in replies):
        return None
    if not replies:
        return "is unlike any past reply"
    return "rests on one past chat" if sum(reply.chats for reply in replies) < 2 else None
