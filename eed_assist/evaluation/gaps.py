"""The commonest questions that neither an article nor a shared reply answers."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from datetime import date
from itertools import islice

from eed_assist.evaluation.results import Gap
from eed_assist.language.words import wording_key
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import suited_encoder
from eed_assist.settings import Home
from eed_assist.suggest.resources import HomeResources
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.topics.coverage import Coverage, trusted_replies
from eed_assist.topics.grouping import Topic, group_questions
from eed_assist.topics.questions import recent_questions

GAPS, EXAMPLES = 10, 3
FEWEST_CHATS = 3  # that make a question common, and a reply shared


def home_gaps(
    home: Home, report: Report = silent, since: date | None = None, until: date | None = None
) -> list[Gap]:
    """Among the latest questions, or those of a period. Both of its days are included."""
    with closing(HomeResources(home, report)) as known:
        saved = trusted_replies(Rulebook(known.rules))
        return find_gaps(known.index, known.articles, saved, known.encoder, report, since, until)


def find_gaps(
    index: Index,
    articles: ArticleIndex | None,
    saved: Iterable[str],
    encoder: Encoder | None,
    report: Report = silent,
    since: date | None = None,
    until: date | None = None,
) -> list[Gap]:
    """`saved` holds the trusted replies. If it is a dictionary, its values are their titles."""
    encoder = suited_encoder(encoder, index.metadata.english)
    with closing(VectorIndex(index.folder, encoder)) as vectors:
        coverage = Coverage(vectors, articles)
        coverage.set_replies(saved if isinstance(saved, dict) else dict.fromkeys(saved, ""))
        questions = recent_questions(index, vectors, report, since, until)
        gaps = (
            Gap(topic.chats, list(dict.fromkeys(one.text for one in topic.questions))[:EXAMPLES])
            for topic in group_questions(questions, vectors, report)
            if topic.chats >= FEWEST_CHATS
            and not _has_shared_reply(topic)
            and not coverage.covers_most(topic)
        )
        return list(islice(gaps, GAPS))


def _has_shared_reply(topic: Topic) -> bool:
    uses = Counter(key for key, _ in {(wording_key(q.answer), q.chat) for q in topic.answered})
    return max(uses.values(), default=0) >= FEWEST_CHATS
