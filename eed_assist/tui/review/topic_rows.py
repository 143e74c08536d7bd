"""How topics and agents' proposals read in the review's first list, and in the part below it."""

from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content

from eed_assist.privacy.slots import slot
from eed_assist.review.topic_list import CheckedText, OpenTopic, Task, TopicList
from eed_assist.store.proposals import Proposal
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.review.rows import labelled, with_unshared
from eed_assist.tui.words import MUTED, plain, with_slots

_EXCHANGES_SHOWN, _QUESTION_CHARS = 20, 300
_BAR_CELLS = 12


class ProposalWords(NamedTuple):
    row: str
    verb: str  # what the agent did
    key: str  # what accepting it does
    done: str


PROPOSALS = {
    "saved": ProposalWords("agent's reply", "saved", "Save", "Saved."),
    "block": ProposalWords("agent's block", "blocked", "Block for all", "Blocked for the team."),
    "reword": ProposalWords("agent's edit", "reworded", "Reword for all", "Reworded for the team."),
}


def key_labels(task: Task) -> dict[str, str]:
    """Where a row's keys differ from a topic's. A key that does nothing there has no label."""
    if isinstance(task, Proposal):
        unused = ("n", "o") if task.kind == "saved" else ("n", "o", "r")
        return {"a": PROPOSALS[task.kind].key} | dict.fromkeys(unused, "")
    return {"a": "Answer", "r": "", "n": ""} if not task.wordings else {}


def progress(topics: TopicList, width: int) -> Content:
    if not topics.questions:
        return Content()
    filled = _BAR_CELLS * topics.covered // topics.questions
    bar = Content.assemble(
        " ", ("━" * filled, "$success"), ("━" * (_BAR_CELLS - filled), words.FAINT)
    )
    share = plain(f" {_share(topics.covered, topics)} ", "bold $foreground")
    left = bar + share + f"of {plural(topics.questions, 'recent question')} covered"
    news = f"{topics.new:,} new · " if topics.new else ""
    return words.spread(left, Content(f"{news}{len(topics.tasks):,} to go "), width)


def _share(covered: int, topics: TopicList) -> str:
    return f"{100 * covered // topics.questions}%"


def task_row(task: Task, topics: TopicList, width: int) -> Content:
    if isinstance(task, Proposal):
        count, new, text = "", True, task.title or task.text
        state = PROPOSALS[task.kind].row, "$error" if task.kind == "block" else "$secondary"
    else:
        count, new, text = f"{task.topic.chats:,}×", bool(task.new), task.topic.questions[0].text
        if not task.wordings:
            state = "no answer", "$warning"
        elif task.typed:
            state = "newly typed", "$secondary"
        elif task.wordings[0].source.short_answer:
            state = "short answer", "$warning"
        else:
            state = ("marked words", MUTED) if topics.has_marks(task) else ("ready", "$success")
    left = Content.assemble(f"{count:>5} ", (f"{state[0]:<14}", state[1]))
    question = with_slots(_in_one_line(text), "italic")
    return words.spread(left + question, plain("new " * new, "$accent"), width)


def proposed(task: Task, checked: CheckedText, choice: int) -> Content:
    """The text that one key would store, with all that speaks against it."""
    if not checked.text:
        return plain("Nobody has answered this. Press a to write the answer, or d to dismiss it.")
    text = with_unshared(checked.text, checked.unshared).stylize_before("bold")
    if isinstance(task, Proposal):
        verb = PROPOSALS[task.kind].verb
        text = plain(f"{task.agent or 'An agent'} {verb}: ", "$secondary") + text
        if task.replacement:
            text += "\n" + labelled("Becomes", task.replacement, "$primary")
    else:
        count = len(task.wordings)
        label = f"Wording {choice % count + 1} of {count}" if count > 1 else "Proposed"
        text = plain(f"{label}: ", "$secondary") + text
    return words.lines([text, *_remarks(checked)])


def slot_request(checked: CheckedText) -> str:
    return f"Fill in or take out {' and '.join(map(slot, checked.slots))}"


def _remarks(checked: CheckedText) -> Iterator[Content]:
    if checked.title:
        yield labelled("Title", checked.title, MUTED)
    if checked.slots:
        yield plain(f"Masking took something out. {slot_request(checked)}.", "$warning")
    elif checked.is_short:
        yield plain("It makes sense only after its question. Write it out first.", "$warning")
    elif checked.unfinished:
        yield plain("It may hold a code or one customer's case. Edit it first.", "$warning")
    elif checked.fitted:
        yield plain("It may be worded for one customer. r edits it, n shows another.", "$warning")
    elif checked.unshared:
        yield plain("Few chats share the marked words. Save it only if they suit anyone.", MUTED)
    if conflict := checked.conflict:
        yield labelled(f"≠ {conflict.source} says", conflict.sentence, "$warning")
    for ours, theirs in checked.disputed:
        yield plain(f"≠ This says {ours}, but another answer says {theirs}.", "$warning")
    if checked.agreeing and not checked.conflict:
        yield plain(
            f"✓ Its figures are in {plural(checked.agreeing, 'other answer')} too.", "$success"
        )
    if checked.replaces:
        yield labelled("It replaces", checked.replaces, "$warning")


def past_exchanges(task: OpenTopic) -> Content:
    questions = task.topic.questions
    parts: list[Content] = []
    for one in questions[:_EXCHANGES_SHOWN]:
        parts += (
            Content(),
            labelled("Asked", _in_one_line(one.text), "$accent"),
        )
        if one.reply:
            label = ", ".join(
                filter(None, ("Typed" if one.typed else "Answered", words.day(one.day)))
            )
            parts.append(labelled(label, " ".join(one.reply.split()), "$primary"))
    if len(questions) > _EXCHANGES_SHOWN:
        parts.append(plain(f"and {len(questions) - _EXCHANGES_SHOWN:,} more", MUTED))
    return words.lines(parts).stylize_before(MUTED)


def _in_one_line(question: str) -> str:
    return " ".join(question[:_QUESTION_CHARS].replace("\n\n", " · ").split())


def ending(topics: TopicList) -> Content:
    if not topics.questions:
        return plain("There are no questions yet: run `eed-assist import FILE` first.")
    now, before = (_share(n, topics) for n in (topics.covered, topics.covered_at_start))
    gain = f", up from {before}" if topics.covered > topics.covered_at_start else ""
    return words.lines(
        [
            plain("Nothing worthwhile is left to review.", "bold $success"),
            plain(f"Saved replies and articles cover {now} of the recent questions{gain}."),
            plain("Any others are rare, dismissed, or about one customer's case.", MUTED),
            plain("Press q to finish. Agents get your changes with the next pack.", MUTED),
        ]
    )
