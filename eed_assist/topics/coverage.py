"""Whether a saved reply, an approved reply or an article already answers a question."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from eed_assist.language.quantities import figures
from eed_assist.retrieval.articles.index import ArticleIndex, label, offered_parts
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import VectorIndex, largest
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.topics.grouping import Topic
from eed_assist.topics.questions import PastQuestion

# The least cosines, by spelling and by meaning, chosen as those in grouping.py were.
SAYS_THE_SAME = 0.45, 0.62  # of a past answer with a trusted text
ASKS_THE_SAME = 0.35, 0.6  # of a question that got no answer, with a trusted text or its title
COMPARED = 3  # of the nearest replies, and as many passages


def trusted_replies(rules: Rulebook) -> dict[str, str]:
    """The saved and approved replies, each with its title or with ""."""
    return dict.fromkeys(rules.approved(), "") | rules.saved


class Coverage:
    """With `additions`, an answer is also covered if it only adds details to a trusted text's."""

    def __init__(
        self, vectors: VectorIndex, articles: ArticleIndex | None, *, additions: bool = False
    ) -> None:
        self._vectors, self._articles, self._additions = vectors, articles, additions
        self._by_meaning = vectors.encoder is not SPELLING
        self._meaning = cache(self._meaning_of)
        self._in_articles = cache(self._article_covers)
        self.set_replies({})

    def set_replies(self, titles: Mapping[str, str]) -> None:
        """`titles` is what `trusted_replies` gives."""
        self._replies = [
            (one, text) for text, title in titles.items() for one in (text, title) if one
        ]
        self._matrix: Vectors = np.array([self._meaning(one) for one, _ in self._replies])

    def covers(self, question: PastQuestion) -> bool:
        """A text covers a past answer if it means much the same, and has all of its figures."""
        if question.lost_a_figure:  # nothing shows that it is the trusted text's
            return False
        if self._replies:
            rows = largest(self._matrix @ self._meaning(question.answer or question.text), COMPARED)
            if any(self._matches(question, *self._replies[row]) for row in rows):
                return True
        return self._in_articles(question)

    def covers_most(self, topic: Topic) -> bool:
        return 2 * sum(map(self.covers, topic.questions)) >= len(topic.questions)

    def _meaning_of(self, text: str) -> Vectors:
        stored = self._articles.stored(text, self._vectors.encoder) if self._articles else None
        return meanings([stored or self._vectors.vector(text)])[0]

    def _article_covers(self, question: PastQuestion) -> bool:
        return any(self._matches(question, *pair) for pair in self._passages(question))

    def _passages(self, question: PastQuestion) -> Iterator[tuple[str, str]]:
        index = self._articles
        if index and index.metadata.encoder == self._vectors.encoder.identity:
            rows = index.nearest(self._meaning(question.answer or question.text), COMPARED)
            for passage in (one for one in index.passages(rows) if not one.internal):
                parts = filter(None, (label(passage), *offered_parts(passage)))
                yield from ((part, passage.text) for part in parts)

    def _matches(self, question: PastQuestion, compared: str, whole: str) -> bool:
        """`compared` is the title, a part or all of the trusted text `whole`."""
        cosine = float(self._meaning(compared) @ self._meaning(question.answer or question.text))
        least = (SAYS_THE_SAME if question.answer else ASKS_THE_SAME)[self._by_meaning]
        if cosine < least:
            return False
        told, trusted = figures(question.reply), figures(whole)
        if self._additions:
            return told <= trusted or (bool(trusted) and trusted <= told)
        return told <= trusted and not question.is_news_beside(whole, compared)
