"""The features that tell whether a candidate answers a question, however either is worded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from eed_assist.language.letters import GAP
from eed_assist.language.words import content_stems, holds_answer, subject_stems
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.privacy.filling.repair import MENTION
from eed_assist.retrieval.lexical.char_ngrams import SparseMatrix
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.examples import PastExchange
from eed_assist.retrieval.vectors.regression import MeaningMatch
from eed_assist.suggest.guards.differences import difference
from eed_assist.suggest.ranking.model import Features, Floats, as_features
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate

# Between these two cosines, two answers come to count as wordings of one. On banking answers in
# five wordings each, nearly all pairs of one answer lie above the first.
SAME_ANSWER = 0.55, 0.72
SURELY_SAME = 0.5  # on the scale from 0 to 1 between them
_NO_MATCH = MeaningMatch()


class AnswerFeatures:
    """Arrays here have an entry for each of `rows`, the answers among a pool's candidates."""

    def __init__(self, evidence: Evidence, pool: Sequence[Candidate]) -> None:
        self._evidence, self._catalog = evidence, evidence.context.catalog
        stored = {
            row: vector
            for row, one in enumerate(pool if evidence.queries else ())
            if one.is_answer and not _tells_lookup(evidence, one) and (vector := self._vector(one))
        }
        self.rows = list(stored)
        self.places = {row: place for place, row in enumerate(stored)}
        self._found, self._stored = [pool[row] for row in stored], list(stored.values())
        # Each section asks again about the subject, the whole message and the turns before it.
        self._compared: dict[str, tuple[Floats, Floats]] = {}
        self._matches = [self._matches_of(query.meaning) for query in evidence.queries]

    def _vector(self, candidate: Candidate) -> bytes | None:
        """A past reply's is missing while a long history is being embedded."""
        vectors = self._catalog.vectors
        if candidate.trusted or candidate.plain_values:
            return vectors.vector(candidate.original)
        return vectors.stored(candidate.ruled.reply.text) if candidate.ruled else None

    @cached_property
    def _meanings(self) -> Vectors:
        return meanings(self._stored)

    @cached_property
    def in_one_article(self) -> NDArray[np.bool_]:
        """Whether each two answers are passages of one article."""
        articles = np.array([one.passage.id if one.passage else "" for one in self._found])
        return np.equal.outer(articles, articles) & (articles != "")

    @cached_property
    def same(self) -> Floats:
        """From 0 to 1, how surely each two answers say the same."""
        same = np.interp(self._meanings @ self._meanings.T, SAME_ANSWER, (0, 1))
        is_passage = np.array([bool(one.passage) for one in self._found])
        languages = np.array([one.language for one in self._found])
        both = np.logical_and.outer(is_passage, is_passage) & np.equal.outer(languages, languages)
        # Nobody publishes one answer twice, so two articles that read alike differ in what matters.
        return np.where(both, self.in_one_article, same)

    @cached_property
    def _past(self) -> list[PastExchange | None]:
        """The nearest past exchange of each answer that has no title."""
        exchange = self._catalog.exchange
        return [exchange(*one.use) if one.use and not one.title else None for one in self._found]

    @cached_property
    def _questions(self) -> list[str]:
        """Each answer's title, or the nearest past question that it was for."""
        pairs = zip(self._found, self._past, strict=True)
        return [past.section_text(one.section) if past else one.title for one, past in pairs]

    @cached_property
    def _exchanges(self) -> tuple[Vectors, SparseMatrix, list[frozenset[str]]]:
        """Each answer together with its question: by meaning, by spelling, and as word stems."""
        vectors, pairs = self._catalog.vectors, list(zip(self._questions, self._found, strict=True))
        stored = zip(self._questions, self._stored, strict=True)
        asked = [vectors.stored(question) or own for question, own in stored]
        joint = meanings(asked) + self._meanings
        joint /= np.linalg.norm(joint, axis=1, keepdims=True) + 1e-9
        texts = [f"{question}\n{_as_compared(one)}" for question, one in pairs]
        return joint, SparseMatrix(list(map(self._catalog.spelt, texts))), list(map(_stems, texts))

    def of_query(self, place: int, repeated: NDArray[np.bool_]) -> Features:
        query, found = self._evidence.queries[place], self._found
        message = self._evidence.context.message
        matches = self._matches[place]
        own_vote = np.array([match.score for match in matches])
        cosine, spelling = self._similarities(query.text)
        stems = subject_stems(query.text)
        vote = self.same @ own_vote
        match = vote + cosine + spelling
        best = int(match.argmax())
        # The turns before the question and the subject line only choose among the answers.
        earlier = message.earlier
        context = sum(self._similarities(earlier)) * ~repeated if earlier else 0 * match
        subject = self._similarities(message.subject)[0] if message.subject else 0 * match
        whole = self._similarities(message.text)[0] if query.section else 0 * match
        replies = self._evidence.past.replies
        courtesies = (
            r for r in query.meaning if r in replies and not holds_answer(replies[r].reply.text)
        )
        return self._of_any_query | as_features(
            len(found),
            vote=vote,
            own_vote=own_vote,
            cosine=cosine,
            spelling=spelling,
            trusted_spelling=self._of_any_query["trusted"] * spelling,
            rare_words=self._rare_words(stems),
            context=context - context[best],
            subject_line=subject - subject[best],
            whole_message=whole - whole.max(),
            best_match=match.max(),
            rival=cosine[self.same[best] < SURELY_SAME].max(initial=0),
            words=np.log1p(len(stems)),
            section=bool(query.section),
            own_question=message.is_own_question(query.section),
            courtesy_vote=sum(max(query.meaning[reply].score, 0) for reply in courtesies),
            accepts=np.log1p([match.accepts for match in matches]),
            differs=[bool(self.difference(place, row)) for row in self.rows],
        )

    @cached_property
    def _of_any_query(self) -> Features:
        """The features of the answers themselves."""
        found, index = self._found, self._catalog.articles
        trusted = np.array([one.trusted for one in found])
        return as_features(
            len(found),
            wordings=np.log(self.same.sum(1).clip(1)),
            trusted=trusted,
            hubness=[index.hubness[one.row] if index and one.passage else 0 for one in found],
            length=~trusted * np.log([len(one.original) for one in found]),
            paragraphs=[not one.trusted and GAP in one.original for one in found],
            whole_passage=[bool(one.passage) and GAP in one.original for one in found],
            follow_up=[bool(past and past.follows_answer) for past in self._past],
            left_out=[1 - len(one.template or one.original) / len(one.original) for one in found],
            echoes=[min(one.echoes, 2) for one in found],
        )

    def _rare_words(self, stems: frozenset[str]) -> list[float]:
        """How many of a query's stems each exchange holds. One that few hold counts for more."""
        held, count = [stems & one for one in self._exchanges[2]], len(self._found)
        scale = log(count + 2) * sqrt(len(stems) or 1)
        holders = Counter(chain.from_iterable(held))
        rarity = {stem: log((count + 1) / (n + 0.5)) / scale for stem, n in holders.items()}
        return [sum(map(rarity.__getitem__, one)) for one in held]

    def _similarities(self, text: str) -> tuple[Floats, Floats]:
        """The cosines of a text with each exchange, by meaning and by spelling."""
        if text not in self._compared:
            joint, spelt, _ = self._exchanges
            spelling = spelt.dots(self._catalog.spelt(text))
            meaning = joint @ meanings([self._catalog.vectors.vector(text)])[0]
            self._compared[text] = meaning, spelling
        return self._compared[text]

    def _matches_of(self, meaning: Mapping[int, MeaningMatch]) -> list[MeaningMatch]:
        """For each answer, the best match that a query has under any of the answer's ids."""
        best = [_NO_MATCH] * len(self._found)
        for place, candidate in enumerate(self._found):
            for match in filter(None, map(meaning.get, candidate.ids)):
                if best[place] is _NO_MATCH or match.score > best[place].score:
                    best[place] = match
        return best

    def difference(self, query: int, row: int | None) -> str | None:
        """Why the answer in a row of the pool may not fit a query, however near the two are."""
        if row not in self.places:
            return None
        evidence, place = self._evidence, self.places[row]
        asked = evidence.queries[query].text
        return difference(
            evidence.context.message, asked, self._found[place], self._questions[place]
        )

    def accepts(self, row: int) -> int:
        """How often agents have sent an answer unedited for such a question."""
        if row not in self.places:
            return 0
        return max(matches[self.places[row]].accepts for matches in self._matches)


def _as_compared(candidate: Candidate) -> str:
    """A product or a place is masked in the history but not in the question, so it is filled in."""
    return (MENTION in candidate.original and candidate.text) or candidate.original


def _tells_lookup(evidence: Evidence, candidate: Candidate) -> bool:
    """Amid a chat, telling a new record is a routine step, and so is quoting one unasked."""
    record, message = evidence.context.masked.record, evidence.context.message
    is_step = record.is_amid_chat and (record.is_new or not message.asks) and not message.is_mail
    return is_step and bool(candidate.ruled and quoted_fields(candidate.original))


@lru_cache(maxsize=2048)
def _stems(text: str) -> frozenset[str]:
    return frozenset(content_stems(text))
