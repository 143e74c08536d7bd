"""What the lead has decided about a topic in the review."""

from sqlite_utils import Database

from eed_assist.chat import digest
from eed_assist.store.reviewed import DISMISSED, UNDECIDED, all_decisions
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.topics.grouping import Topic
from eed_assist.topics.questions import PastQuestion


class Decisions:
    def __init__(self, db: Database, rules: Rulebook) -> None:
        self.by_question = all_decisions(db)
        self._saved = {digest(rule.text) for rule in rules.saved_rules.values()}

    def is_answered(self, question: PastQuestion) -> bool:
        """Whether a reply was saved for it, and still stands."""
        return self.by_question.get(question.id, UNDECIDED) in self._saved

    def waiting(self, topic: Topic) -> list[PastQuestion]:
        """Its questions that were not dismissed. There are none until they outnumber the others."""
        left = [one for one in topic.questions if self.by_question.get(one.id) != DISMISSED]
        return left if 2 * len(left) > len(topic.questions) else []
