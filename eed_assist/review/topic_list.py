"""The list on which the review opens: agents' proposals, and the topics that nothing covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, filterfalse, islice
from typing import NamedTuple

from eed_assist.chat import digest
from eed_assist.errors import UserError
from eed_assist.language.likeness import SAME, differ_in_subject, likeness
from eed_assist.language.quantities import figures
from eed_assist.language.terms import terms
from eed_assist.language.words import wording_key
from eed_assist.privacy.slots import UNFILLED
from eed_assist.privacy.wording import Stretch
from eed_assist.progress import Report, silent
from eed_assist.review.rule_edits import checked_rule
from eed_assist.review.session import ReviewSession
from eed_assist.review.wordings import (
    Wording,
    WordingChooser,
    disputed_figures,
    open_slots,
    without_figures,
)
from eed_assist.store.proposals import Proposal, add_proposals, all_proposals, remove_proposals
from eed_assist.store.reviewed import (
    DISMISSED,
    UNDECIDED,
    all_decisions,
    note_questions,
    store_decisions,
)
from eed_assist.store.rules import Rule, title_key
from eed_assist.suggest.guards.figures import Conflict
from eed_assist.text import folded
from eed_assist.topics.coverage import Coverage, trusted_replies
from eed_assist.topics.decisions import Decisions
from eed_assist.topics.grouping import Topic, group_questions
from eed_assist.topics.questions import PastQuestion, recent_questions

# A topic is listed if it has this share of the recent questions. Among 250, a single one is enough.
LEAST_SHARE = 0.004
SHARED_WORTH = 0.25  # of a topic whose answer agents already get unmarked, beside 1 for the others
DISPUTES = 3  # that are shown
# An agent may mean {name} or {order_id} as a slot, but these are what masking leaves behind.
_LEFT_BY_MASKING = UNFILLED | {"person", "reference"}


@dataclass(frozen=True, eq=False)
class OpenTopic:
    topic: Topic
    wordings: list[Wording]  # best first; none if nobody has answered
    typed: bool  # an agent has typed an answer in the app
    new: int  # of its questions, those that the last review did not have


Task = OpenTopic | Proposal


class CheckedText(NamedTuple):
    """What a row would store, and what the lead should know first."""

    text: str
    title: str = ""
    unshared: Sequence[Stretch] = ()
    conflict: Conflict | None = None  # with an article or a saved reply
    disputed: Sequence[tuple[str, str]] = ()  # its figures, each with another answer's
    agreeing: int = 0  # other answers that have all its figures
    unfinished: bool = False  # it may hold a code or one customer's case, or is a short answer
    fitted: bool = False  # it may be worded for one customer
    replaces: str = ""  # the saved reply that has the same title, or the same words
    source: PastQuestion | None = None  # to which it was the answer
    slots: Sequence[str] = ()  # the names of those that the lead should fill in or take out

    @property
    def needs_editing(self) -> bool:
        return not self.text or self.unfinished or bool(self.slots or self.conflict)

    @property
    def is_short(self) -> bool:
        """Whether it is an answer such as "No, sorry.", which needs its question."""
        return bool(self.source and self.source.short_answer)

    @property
    def is_clean(self) -> bool:
        doubts = self.needs_editing, self.unshared, self.disputed, self.fitted, self.replaces
        return not any(doubts)


class TopicList:
    def __init__(self, review: ReviewSession, report: Report = silent) -> None:
        self._review, self._db = review, review.db
        questions = recent_questions(review.index, review.vectors, report)
        self._topics = group_questions(questions, review.vectors, report)
        self._coverage = Coverage(review.vectors, review.articles)
        self._proposed = Coverage(review.vectors, None)  # what agents' saved replies would cover
        self._chooser = WordingChooser(review)
        seen = all_decisions(self._db)
        note_questions(self._db, ((one.id, one.chat) for one in questions))
        self._new = {one for one in questions if seen and one.id not in seen}
        self.questions, self.new = len(questions), len(self._new)
        self._wordings: dict[Topic, list[Wording]] = {}
        self._rulings: list[Rule] = []
        self._refresh()
        self.covered_at_start = self.covered

    def _refresh(self) -> None:
        book = self._book = self._review.book  # each change or undo makes a new one
        rulings = [rule for rule in self._review.rules if rule.kind != "saved"]
        if rulings != self._rulings:  # they block and reword past answers
            self._rulings, self._wordings = rulings, {}
        self._coverage.set_replies(trusted_replies(book))
        self._decisions = Decisions(self._db, book)
        uncovered = [part for topic in self._topics for part in self._uncovered(topic)]
        self.covered = self.questions - sum(len(topic.questions) for topic in uncovered)
        proposals = list({_gist(one): one for one in all_proposals(self._db)}.values())
        saved = [one for one in proposals if one.kind == "saved"]
        self._proposed.set_replies({one.text: one.title for one in saved})
        self._sources = _answered_with(saved, uncovered)
        listed = filter(None, map(self._listed, self._not_proposed(uncovered)))
        self.tasks: list[Task] = [*proposals, *sorted(listed, key=self._worth, reverse=True)]

    def _not_proposed(self, topics: Sequence[Topic]) -> list[Topic]:
        """A topic that an agent's saved reply answers has no row while that reply waits."""
        sources = set(chain(*self._sources.values()))
        return [
            topic
            for topic in topics
            if sources.isdisjoint(topic.questions) and not self._proposed.covers_most(topic)
        ]

    def _uncovered(self, topic: Topic) -> Iterator[Topic]:
        """The topic, unless most of it is covered. Even then, a typed answer may be new."""
        left = [
            one
            for one in topic.questions
            if not self._decisions.is_answered(one) and not self._coverage.covers(one)
        ]
        answered = any(map(self._decisions.is_answered, topic.questions))
        if not answered and 2 * len(left) > len(topic.questions):
            yield topic
        else:
            yield from group_questions([one for one in left if one.typed], self._review.vectors)

    def _listed(self, topic: Topic) -> OpenTopic | None:
        """A dismissed topic comes back once it has more questions than were dismissed."""
        waiting = self._decisions.waiting(topic)
        typed = any(one.typed for one in waiting)
        from_agent = typed or any(q.in_app and not (q.reply or q.follows_answer) for q in waiting)
        common = topic.chats >= LEAST_SHARE * self.questions
        if not waiting or not (common or from_agent):
            return None
        if topic not in self._wordings:
            self._wordings[topic] = self._chooser.wordings(topic, self._review.catalog)
        wordings = self._wordings[topic]
        looked_up = sum(one.looked_up for one in topic.questions)
        if 2 * looked_up > len(topic.questions) and not typed:  # the answer differs by customer
            return None
        if any(one.reply for one in topic.questions) and not wordings:
            return None  # each answer was about one case
        if topic.chats == 1 and not from_agent and not any(w.stands_alone for w in wordings):
            return None
        new = len(self._new.intersection(topic.questions))
        task = OpenTopic(topic, wordings, typed, new)
        # Agents already get shared wording, so it is worth saving only if it suits anyone.
        is_idle = wordings and wordings[0].signs and not (typed or self.has_marks(task))
        return None if is_idle else task

    def _worth(self, task: OpenTopic) -> tuple[bool, float, bool]:
        """Typed answers come first, since agents had nothing to use. Then the most asked.

        Of equals, one with a price or a period is likelier to be asked for again.
        """
        shared = any(not one.uncut for one in task.wordings) and not self.has_marks(task)
        asked = task.topic.chats * (SHARED_WORTH if shared else 1)
        return task.typed and not shared, asked, any(figures(w.text) for w in task.wordings[:1])

    def has_marks(self, task: OpenTopic) -> bool:
        return any(self._review.catalog.wording.unshared(one.text) for one in task.wordings[:1])

    def holding(self, query: str = "") -> list[Task]:
        """The rows that hold every word of the query, as the latest change has left them."""

        def text(task: Task) -> str:
            if isinstance(task, Proposal):
                return f"{task.agent} {task.title} {task.text}"
            return " ".join(f"{one.text} {one.reply}" for one in task.topic.questions)

        if self._book is not self._review.book:
            self._refresh()
        words = terms(query)
        return [task for task in self.tasks if all(word in folded(text(task)) for word in words)]

    def checked(self, task: Task, choice: int = 0) -> CheckedText:
        """`choice` counts from a topic's best wording. Outdated ones come after the others."""
        catalog = self._review.catalog
        if isinstance(task, Proposal):
            if task.kind != "saved":
                return CheckedText(task.text, task.title)
            return CheckedText(
                task.text,
                task.title,
                catalog.wording.unshared(task.text),
                catalog.facts.conflict(task.text),
                slots=[name for name in open_slots(task.text) if name in _LEFT_BY_MASKING],
                replaces=self._replaced(task.text, task.title),
            )
        if not task.wordings:
            return CheckedText("")
        current = filterfalse(self._conflict, task.wordings)
        ordered = chain(current, filter(self._conflict, task.wordings))
        wording = next(islice(ordered, choice % len(task.wordings), None))
        others = (one.answer for one in task.topic.answered if one != wording.source)
        answers = list(filter(None, map(catalog.rules.for_display, others)))
        disputed = dict.fromkeys(disputed_figures(wording.text, list(dict.fromkeys(answers))))
        stated, unshared = figures(wording.text), catalog.wording.unshared(wording.text)
        return CheckedText(
            wording.text,
            unshared=unshared,
            conflict=self._conflict(wording),
            disputed=list(disputed)[:DISPUTES],
            agreeing=sum(stated <= figures(answer) for answer in answers) if stated else 0,
            unfinished=wording.is_unfinished(unshared),
            fitted=bool(wording.signs),
            replaces=self._replaced(wording.text),
            source=wording.source,
            slots=open_slots(wording.text),
        )

    def _conflict(self, wording: Wording) -> Conflict | None:
        catalog, source = self._review.catalog, wording.source
        if not figures(wording.text):
            return None
        return catalog.facts.conflict(wording.text, catalog.answering(source.chat, source.position))

    def _replaced(self, text: str, title: str = "") -> str:
        key = title_key(new := Rule("saved", text, title=title))
        titled = (rule for rule in self._review.rules if key and title_key(rule) == key)
        return next((rule.text for rule in chain(titled, self._outdated(new))), "")

    def _outdated(self, new: Rule) -> list[Rule]:
        """This home's saved replies that differ from a new one only in a price, date or time."""
        own = (rule for rule in self._review.rules if rule.origin != "pack")
        saved = (rule for rule in own if rule.kind == new.kind == "saved" and rule.text != new.text)
        return [rule for rule in saved if without_figures(rule.text) == without_figures(new.text)]

    def clean(self, tasks: Sequence[Task]) -> dict[Task, CheckedText]:
        """The replies that may be saved in bulk: nothing in them is marked or in doubt."""
        replies = (t for t in tasks if isinstance(t, OpenTopic) or t.kind == "saved")
        unmarked = (t for t in replies if isinstance(t, Proposal) or not self.has_marks(t))
        found = {task: one for task in unmarked if (one := self.checked(task)).is_clean}
        titles = [folded(one.title) for one in found.values()]
        return {t: c for t, c in found.items() if not c.title or titles.count(folded(c.title)) == 1}

    def accept(self, texts: dict[Task, CheckedText]) -> None:
        """Store each row's text as a saved reply, or as the rule that an agent proposed."""
        rules, outdated, decisions = list[Rule](), list[Rule](), dict[int, int]()
        for task, one in texts.items():
            if isinstance(task, Proposal):
                rules.append(checked_rule(task.kind, one.text, task.replacement, one.title))
            else:
                rules.append(checked_rule("saved", one.text, title=one.title))
            decisions |= {q.id: digest(rules[-1].text) for q in _settled(self._asked(task), one)}
            if rules[-1].kind == "saved" and not self._review.book.for_display(rules[-1].text):
                raise UserError("One of your rules would block this reply: see Rules.")
            outdated += self._outdated(rules[-1])
        self._review.add(
            *rules, instead_of=outdated, also=lambda: self._decide(list(texts), decisions)
        )

    def dismiss(self, task: Task) -> None:
        decisions = {one.id: DISMISSED for one in self._asked(task)}
        self._review.add(also=lambda: self._decide([task], decisions))

    def _asked(self, task: Task) -> Sequence[PastQuestion]:
        return task.topic.questions if isinstance(task, OpenTopic) else self._sources.get(task, ())

    def _decide(self, tasks: Sequence[Task], decisions: dict[int, int]) -> Callable[[], None]:
        """Take rows off the list, and return what puts them back."""
        ruled = {_gist(task) for task in tasks if isinstance(task, Proposal)}
        proposals = [one for one in all_proposals(self._db) if _gist(one) in ruled]
        before = {key: self._decisions.by_question.get(key, UNDECIDED) for key in decisions}
        remove_proposals(self._db, proposals)
        store_decisions(self._db, decisions)

        def revert() -> None:
            add_proposals(self._db, proposals)
            store_decisions(self._db, before)

        return revert


def _answered_with(
    saved: Sequence[Proposal], topics: Sequence[Topic]
) -> dict[Proposal, list[PastQuestion]]:
    """For each proposed reply, the questions that were answered with nearly its words."""
    answered = [one for topic in topics for one in topic.answered]
    alike = likeness([folded(p.text) for p in saved], [folded(q.answer) for q in answered], SAME)
    return {
        one: [q for q in compress(answered, row) if not differ_in_subject(q.answer, one.text)]
        for one, row in zip(saved, alike, strict=True)
    }


def _gist(proposal: Proposal) -> tuple[str, str, str]:
    """It is equal for agents who propose the same, so that they share a row."""
    return proposal.kind, wording_key(proposal.text), wording_key(proposal.replacement)


def _settled(questions: Sequence[PastQuestion], saved: CheckedText) -> list[PastQuestion]:
    """All but those whose answer may be news: it has another subject or figure, or lost one."""
    known = figures(saved.text) | figures(saved.source.reply if saved.source else "")
    if saved.source and not saved.slots:  # the lead was not asked about a masked figure
        questions = [one for one in questions if not one.lost_a_figure]
    alike = (one for one in questions if not one.typed or figures(one.reply) <= known)
    wording = saved.source.reply if saved.source else saved.text
    return [one for one in alike if not (one.in_app and differ_in_subject(one.answer, wording))]
