"""The one pool of candidates: past replies and paragraphs, saved and decoded replies, passages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain, islice

from eed_assist.article import Passage
from eed_assist.chat import Source, digest
from eed_assist.language.terms import terms
from eed_assist.language.words import holds_answer
from eed_assist.retrieval.articles.index import label, offered_parts
from eed_assist.retrieval.vectors.examples import MESSAGE
from eed_assist.suggest.catalog import RuledReply
from eed_assist.suggest.drafting.frames import wants_frame
from eed_assist.suggest.sources.asked_values import plain_line
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.short_answers import asks_for_section
from eed_assist.text import folded

# How many each source proposes. More cost time, and found no further right replies in our data.
LIKELIEST, BY_MEANING, SAVED, BY_DRAFT = 50, 16, 12, 40
DRAFT_CHARS, DRAFT_TERMS = 200, 30  # of a draft that are searched for


@dataclass(eq=False, slots=True)
class Candidate:
    original: str  # masked, as today's rules word it
    sources: list[Source]  # the first is the one that is named
    ids: set[int] = field(default_factory=set)  # under which the searches know it
    title: str = ""  # of its saved reply or article
    ruled: RuledReply | None = None  # the past reply or paragraph that it is,
    use: tuple[int, int] | None = None  # the chat key and position of its nearest use,
    section: int = MESSAGE  # and the section of that chat's message which it answered
    passage: Passage | None = None
    row: int = 0  # of the passage
    language: str = ""  # "" if it is not known
    decoded: float = 0.0  # its share of the likelihood of all decoded replies
    exemplar: int | None = None  # the one that it was decoded from
    # The guards set the rest.
    template: str = ""  # what may be offered of it, or "" if nothing may
    text: str = ""  # the same, filled from this chat
    one_off: bool = False  # it has wording that too few customers share
    shortened: bool = False  # a sentence was left out
    echoes: int = 0  # words in it that only its own customer has written

    @property
    def folded(self) -> str:
        is_as_ruled = self.ruled and self.ruled.shown == self.original
        return self.ruled.folded if self.ruled and is_as_ruled else folded(self.original)

    @property
    def trusted(self) -> bool:
        """A person chose it for reuse."""
        return "saved" in self.sources or "article" in self.sources

    @property
    def generated(self) -> bool:
        """No person wrote it."""
        return self.sources == ["model"]

    @property
    def plain_values(self) -> bool:
        """It holds nothing but some of the record's headings and values."""
        return self.sources == ["record"]

    @property
    def is_answer(self) -> bool:
        titled = bool(self.title and not self.ruled) or bool(self.passage)
        return titled or self.plain_values or holds_answer(self.original)


def candidates(evidence: Evidence, draft: str = "") -> list[Candidate]:
    """Those that read the same are one candidate. A `draft` adds replies that hold its words."""
    merged: dict[str, Candidate] = {}
    proposals = (
        _passages(evidence),
        saved_candidates(evidence, draft),
        _decoded(evidence),
        _past(evidence, draft),
        _asked_values(evidence),
    )
    for one in chain(*proposals):
        key = f"{one.row} {one.original}" if one.passage else one.folded
        if (first := merged.setdefault(key, one)) is not one:
            first.sources += [source for source in one.sources if source not in first.sources]
            first.ids |= one.ids
            first.decoded += one.decoded
            if not first.ruled:
                first.ruled, first.use, first.section = one.ruled, one.use, one.section
    return list(merged.values())


def _past(evidence: Evidence, draft: str) -> Iterator[Candidate]:
    context, past = evidence.context, evidence.past
    catalog, found = context.catalog, dict(islice(past.replies.items(), LIKELIEST))
    for meaning in (query.meaning for query in evidence.queries):
        best = nlargest(BY_MEANING, meaning, key=lambda reply: meaning[reply].score)
        found |= catalog.bodies(best, meaning)
    if draft:
        holding = map(catalog.body_of, catalog.index.containing(draft[:DRAFT_CHARS], BY_DRAFT))
        found |= {ruled.reply.id: ruled for ruled in holding}
    spoken = catalog.index.metadata.languages
    only_language = spoken[0] if len(spoken) == 1 else ""
    searches = [*(query.meaning for query in evidence.queries), evidence.matches.meaning]
    for reply, ruled in found.items():
        gone = ruled.reply.text in past.outdated or ruled.reply.id in context.without
        if ruled.shown and not gone:
            one = Candidate(ruled.shown, ["history"], {reply, ruled.reply.id}, ruled=ruled)
            one.ids.update(old for old, new in past.successors.items() if new == ruled.reply.id)
            one.language = ruled.reply.language or only_language
            matches = (meaning[reply] for meaning in searches if reply in meaning)
            nearest = max(matches, key=lambda match: match.cosine, default=None)
            if nearest and (use := nearest.use):
                one.use, one.section = (use.chat, use.position), use.section
            else:
                one.use = past.uses.get(reply)
            yield one


def saved_candidates(evidence: Evidence, draft: str = "") -> Iterator[Candidate]:
    """Those that a query is near, that read like a likely past reply, or that match a draft."""
    catalog = evidence.context.catalog
    if not (saved := catalog.saved).texts:
        return
    rows = [saved.rows[r] for query in evidence.queries for r in query.meaning if r in saved.rows]
    likely = islice(evidence.past.replies.values(), LIKELIEST // 2)
    rows += islice((row for ruled in likely for row in saved.near(ruled.folded)), SAVED)
    texts = [saved.texts[row] for row in rows]
    texts += saved.like_draft(draft, terms(draft)[:DRAFT_TERMS], BY_DRAFT) if draft else []
    is_mail = evidence.context.message.is_mail or (bool(texts) and wants_frame(evidence))
    for text in texts:
        body = catalog.letter(text, for_mail=True).body if is_mail else text
        if body == text or catalog.rules.for_display(body):  # an agent may have blocked the body
            yield Candidate(body, ["saved"], {digest(text)}, catalog.rules.saved[text])


def _passages(evidence: Evidence) -> Iterator[Candidate]:
    index = evidence.context.catalog.articles
    for query in evidence.queries:
        for row, passage in query.passages.items():
            whole = asks_for_section(passage, query.text)
            for part in [passage.text] if whole else offered_parts(passage):
                ids = {digest(passage.id, part)}
                one = Candidate(part, ["article"], ids, label(passage), passage=passage, row=row)
                one.language = str(index.languages[row]) if index else ""
                yield one


def _decoded(evidence: Evidence) -> Iterator[Candidate]:
    catalog = evidence.context.catalog
    for one in evidence.decoded:
        # What a rule has reworded is no longer what beam search produced.
        unruled = not catalog.rules.restricts or catalog.rules.for_sending(one.text) == one.text
        if unruled and (body := catalog.letter(one.text).body) not in evidence.past.outdated:
            yield Candidate(body, ["model"], decoded=one.share, exemplar=one.exemplar)


def _asked_values(evidence: Evidence) -> Iterator[Candidate]:
    if line := plain_line(evidence.context):
        yield Candidate(line, ["record"])
