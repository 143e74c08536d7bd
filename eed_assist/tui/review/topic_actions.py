"""What the keys do in the review's first list."""

from textual.app import App
from textual.content import Content

from eed_assist.desk.state.marks import phrases_at
from eed_assist.language.clauses import clauses
from eed_assist.privacy.slots import slot
from eed_assist.review.session import ReviewSession
from eed_assist.review.topic_list import CheckedText, OpenTopic, Task, TopicList
from eed_assist.store.rules import Rule
from eed_assist.tui.review import topic_rows
from eed_assist.tui.review.confirm import ConfirmSaving
from eed_assist.tui.review.listing import ChangeMaker
from eed_assist.tui.screens.dialogs import PastChat, SaveReply


class TopicActions:
    def __init__(
        self, app: App, review: ReviewSession, topics: TopicList, change: ChangeMaker
    ) -> None:
        self._app, self._review, self._topics, self._change = app, review, topics, change
        self._choices: dict[Task, int] = {}

    def _checked(self, task: Task) -> CheckedText:
        return self._topics.checked(task, self._choices.get(task, 0))

    def proposed(self, task: Task) -> Content:
        return topic_rows.proposed(task, self._checked(task), self._choices.get(task, 0))

    def next_wording(self, task: Task) -> None:
        self._choices[task] = self._choices.get(task, 0) + 1

    def accept(self, task: Task, in_view: bool) -> None:
        """What cannot be stored as it stands, or has marks out of view, opens in the editor."""
        checked = self._checked(task)
        if checked.needs_editing or (checked.unshared and not in_view):
            self.edit(task)
        else:
            self._store({task: checked})

    def edit(self, task: Task) -> None:
        if not isinstance(task, OpenTopic) and task.kind != "saved":
            return
        checked = self._checked(task)
        title, heading = checked.title, "Save this reply for the whole team"
        if isinstance(task, OpenTopic) and (checked.is_short or checked.slots or not checked.text):
            asked = checked.source or task.topic.questions[0]  # the title is what finds the answer
            title, heading = _as_title(asked.text), "Answer this in full, for the whole team"
        if checked.slots:
            heading = topic_rows.slot_request(checked)
        elif conflict := checked.conflict:
            heading = f"{conflict.source} says {conflict.new}, not {conflict.old}"

        def edited(rule: Rule | None) -> None:
            if rule:
                self._store({task: checked._replace(text=rule.text, title=rule.title)})

        marked = phrases_at(checked.text, checked.unshared)
        dialog = SaveReply(checked.text, title, editing=True, unshared=marked)
        dialog.heading = heading
        dialog.selected = slot(checked.slots[0]) if checked.slots else ""
        self._app.push_screen(dialog, edited)

    def accept_clean(self, tasks: list[Task]) -> bool:
        """False if there is nothing to save in bulk."""
        if clean := self._topics.clean(tasks):
            dialog = ConfirmSaving(list(clean.values()), len(tasks) - len(clean))
            self._app.push_screen(dialog, lambda sure: self._store(clean) if sure else None)
        return bool(clean)

    def _store(self, texts: dict[Task, CheckedText]) -> None:
        first, *others = texts
        kind = "saved" if isinstance(first, OpenTopic) else first.kind
        done = f"Saved {len(texts):,} replies." if others else topic_rows.PROPOSALS[kind].done
        self._change(lambda: self._topics.accept(texts), f"{done} u undoes it.")

    def dismiss(self, task: Task) -> None:
        self._change(lambda: self._topics.dismiss(task), "Dismissed. u brings it back.")

    def open(self, task: Task) -> None:
        if isinstance(task, OpenTopic):
            question = self._checked(task).source or task.topic.questions[0]
            if chat := self._review.index.chat(question.chat):
                self._app.push_screen(PastChat(chat, min(question.position, len(chat.turns) - 1)))


def _as_title(question: str) -> str:
    """What it asks, without the customer's story, or else its first line."""
    asking = (clause.text for clause in clauses(question) if clause.asks)
    return " ".join(next(asking, question.partition("\n")[0]).split())
