"""The commonest questions that neither an article nor a shared reply answers."""

from collections import Counter
from contextlib import ExitStack, closing
from datetime import date
from itertools import islice

from eed_assist.evaluation.results import Gap
from eed_assist.language.words import wording_key
from eed_assist.progress import Report, silent
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import suited_encoder
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.suggest.resources import HomeResources
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.topics.coverage import Coverage, trusted_replies
from eed_assist.topics.decisions import Decisions
from eed_assist.topics.grouping import Topic, group_questions
from eed_assist.topics.questions import recent_questions

GAPS, EXAMPLES = 10, 3
FEWEST_CHATS = 3  # that make a question common, and a reply shared


def home_gaps(
    home: Home, report: Report = silent, since: date | None = None, until: date | None = None
) -> list[Gap]:
    """Among the latest questions, or those of a period. Both of its days are included.

    A topic that the lead has answered or dismissed is left out, as it is in the review.
    """
    with ExitStack() as stack:
        known = stack.enter_context(closing(HomeResources(home, report)))
        index, rules = known.index, Rulebook(known.rules)
        encoder = suited_encoder(known.encoder, index.metadata.english)
        vectors = stack.enter_context(closing(VectorIndex(index.folder, encoder)))
        decisions = Decisions(stack.enter_context(closing(connect(home))), rules)
        coverage = Coverage(vectors, known.articles, additions=True)
        coverage.set_replies(trusted_replies(rules))
        questions = recent_questions(index, vectors, report, since, until)
        gaps = (
            Gap(topic.chats, list(dict.fromkeys(one.text for one in topic.questions))[:EXAMPLES])
            for topic in group_questions(questions, vectors, report)
            if topic.chats >= FEWEST_CHATS
            and decisions.waiting(topic)
            and not any(map(decisions.is_answered, topic.questions))
            and not _has_shared_reply(topic)
            and not coverage.covers_most(topic)
        )
        return list(islice(gaps, GAPS))


def _has_shared_reply(topic: Topic) -> bool:
    uses = Counter(key for key, _ in {(wording_key(q.answer), q.chat) for q in topic.answered})
    return max(uses.values(), default=0) >= FEWEST_CHATS
