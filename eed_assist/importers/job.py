"""One `import` command: read every file, settle who the agents are, and give the chats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eed_assist.chat import Chat, Turn
from eed_assist.errors import UserError
from eed_assist.importers import readers
from eed_assist.importers.assembling import ordered, turns_of
from eed_assist.importers.files.documents import Document, Input, check_encoding, files_in, opened
from eed_assist.importers.formats.mail import READER as MAIL
from eed_assist.importers.mail.cleaning import MailCleaner
from eed_assist.importers.mail.conversations import split_thread
from eed_assist.importers.reading import (
    Conversation,
    ImportOptions,
    ParseContext,
    UnknownFormat,
    source_from,
)
from eed_assist.importers.roles import Agents
from eed_assist.importers.spool import Spool
from eed_assist.progress import Report, counted, silent
from eed_assist.store.rules import Rule
from eed_assist.text import printable

Speaker = tuple[str | None, str | None]  # name, and address or account id


@dataclass
class ImportReport:
    """What the summary tells about the files."""

    formats: Counter[str] = field(default_factory=Counter)  # title -> files
    questions_and_answers: bool = False  # a table held one of each a row
    unanswered: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    skipped: list[str] = field(default_factory=list)  # broken records, and files of no known format
    assumed: dict[str, str] = field(default_factory=dict)  # file -> the order taken for its dates
    # For each file that was refused, this has the reason.
    refused: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note_chat(self, turns: Sequence[Turn]) -> None:
        """Count a chat if it gave no text, or has no reply."""
        if not turns:
            self.left_out["chats and tickets that gave no text"] += 1
        elif all(turn.role == "customer" for turn in turns):
            self.unanswered += 1


@dataclass
class _Read:
    """An input that was read to its end."""

    name: str
    context: ParseContext
    start: int
    end: int = 0
    kept: int = 0  # messages
    formats: Counter[str] = field(default_factory=Counter)
    speakers: Counter[Speaker] = field(default_factory=Counter)
    roles: set[str] = field(default_factory=set)

    @property
    def undecided(self) -> bool:
        """Whether the user must say who the agents are.

        They need not if the file marks some speakers as agents and nobody as a customer, since the
        rest are then customers.
        """
        return bool(self.speakers) and ("agent" not in self.roles or "customer" in self.roles)


class FileImport:
    """Call `read`, then `name_agents` if there are `speakers` to choose from, then `chats`."""

    def __init__(self, options: ImportOptions) -> None:
        check_encoding(options.encoding)
        self.findings = ImportReport()
        self._options = options
        self._named = list(options.agents)
        self._agents = Agents(self._named)
        self._spool = Spool()
        self._cleaner = MailCleaner()
        self._inputs: dict[int, _Read] = {}

    def close(self) -> None:
        self._spool.close()

    def read(self, paths: Sequence[Path], report: Report = silent) -> None:
        for path in paths:
            if not path.is_dir():
                self._read_file(path, report, in_folder=False)
                continue
            before = len(self._inputs) + len(self.findings.refused)
            for file in files_in(path):
                self._read_file(file, report, in_folder=True)
            if before == len(self._inputs) + len(self.findings.refused):
                self.findings.refused.append(_nothing_in(str(path)))

    def _read_file(self, path: Path, report: Report, *, in_folder: bool) -> None:
        done = _Read(str(path), ParseContext(self._options), self._spool.mark())
        try:
            with opened(path, self._options.encoding) as source:
                self._read_input(source, done, report)
        except UserError as error:
            self._spool.drop(done.start, self._spool.mark())
            if in_folder and isinstance(error, UnknownFormat):
                _pass_over(str(path), self.findings.left_out, self.findings.skipped)
            else:
                self.findings.refused.append(str(error))
        else:
            done.end = self._spool.mark()
            self._inputs[len(self._inputs)] = done

    def _read_input(self, source: Input, done: _Read, report: Report) -> None:
        context, number, unknown = done.context, len(self._inputs), None
        for document in source.documents():
            context.part += 1
            try:
                for count, conversation in enumerate(_conversations(document, context)):
                    if count % 500 == 0:
                        report(f"Reading {document.path.name}", source.file.tell(), source.size)
                    for message in conversation.messages:
                        self._cleaner.observe(message)
                        done.roles.add(message.role)
                        if message.role == "speaker":
                            done.speakers[message.author, message.handle] += 1
                    self._spool.add(number, context.part, conversation)
            except UnknownFormat as error:
                unknown = error
                _pass_over(document.name, context.left_out, context.skipped)
            else:
                done.formats[context.format[1]] += 1
        if not done.formats:
            raise unknown or UnknownFormat(_nothing_in(source.name))

    def speakers(self) -> list[str]:
        """Who speaks in files that give no roles, busiest first; empty once an agent is named."""
        counts: Counter[Speaker] = Counter()
        for done in self._inputs.values():
            if done.undecided:
                counts.update(done.speakers)
        # If the files mark some agents themselves, any --agent confirms that the other speakers are
        # customers.
        marked = all("agent" in done.roles for done in self._inputs.values() if done.undecided)
        if (marked and self._named) or any(self._agents.include(*speaker) for speaker in counts):
            return []
        names = (handle or author or "" for (author, handle), _ in counts.most_common())
        return list(dict.fromkeys(names))

    def name_agents(self, names: Sequence[str]) -> None:
        self._named += names
        self._agents = Agents(self._named)

    def chats(self, report: Report = silent) -> Iterator[Chat]:
        """The chats of every file that was not refused. It can be called once."""
        self._refuse_undecided()
        findings, inputs = self.findings, self._inputs
        roles = {
            handle: role
            for done in inputs.values()
            for handle, role in done.context.known_roles.items()
        }
        total, gathered = self._spool.gathered()
        gathered = counted(gathered, "Storing chats", total, report)
        for source, chat_id, subject, in_order, parts in gathered:
            messages = []
            for number, some in parts:
                settle = inputs[number].context.timestamps.settle
                for message in some:
                    message.time = settle(message.time)
                messages += some
            done = inputs[parts[0][0]]
            messages = ordered(messages, in_order)
            is_thread = source == MAIL.name and all(each.to is not None for each in messages)
            split = split_thread(chat_id, messages, self._agents) if is_thread else None
            for name, some in split or [(chat_id, messages)]:
                turns = turns_of(some, self._agents, roles, self._cleaner, done.context.left_out)
                done.kept += len(turns)
                findings.note_chat(turns)
                if turns:
                    own_subject = some[0].subject or subject
                    yield Chat(name, turns, source, printable(own_subject).strip())
        for done in inputs.values():
            findings.formats.update(done.formats)
            findings.left_out.update(done.context.left_out)
            findings.left_out["times that could not be read"] += done.context.timestamps.unreadable
            findings.questions_and_answers |= done.context.questions_and_answers
            findings.skipped += done.context.skipped
            findings.warnings += done.context.warnings
            findings.warnings += done.context.mostly_left_out(
                done.name, done.kept, alone=len(inputs) == 1
            )
            if order := done.context.timestamps.assumed:
                findings.assumed[done.name] = order

    def _refuse_undecided(self) -> None:
        if not (speakers := self.speakers()):
            return
        refused = [self._inputs.pop(n) for n, done in list(self._inputs.items()) if done.undecided]
        for done in refused:
            self._spool.drop(done.start, done.end)
        files = refused[0].name + (f" (like {len(refused) - 1:,} more)" if refused[1:] else "")
        cause = "has no such agent" if self._named else "does not say who the agents are"
        listed = ", ".join(speakers[:12]) + (", ..." if speakers[12:] else "")
        self.findings.refused.append(
            f"{files} {cause}: name each with --agent NAME. Its speakers are: {listed}"
        )

    def has_input(self) -> bool:
        """Whether any file is left to store, once those that name no agent are refused."""
        self._refuse_undecided()
        return bool(self._inputs)

    def saved_replies(self) -> list[Rule]:
        return [rule for done in self._inputs.values() for rule in done.context.saved]


def _conversations(document: Document, context: ParseContext) -> Iterator[Conversation]:
    """The document's conversations, each with its source."""
    made_up = ""
    for conversation in readers.read(document, context):
        if not conversation.has_id and not conversation.source:
            if not made_up:
                first = [message.text for message in conversation.messages[:2]]
                made_up = source_from(context.format[0], first)
            conversation.source = made_up
        elif conversation.source is None:
            conversation.source = context.format[0]
        yield conversation


def _pass_over(name: str, left_out: Counter[str], skipped: list[str]) -> None:
    left_out["files of no known format"] += 1
    skipped.append(f"{name}: no known format; import it alone to see why")


def _nothing_in(name: str) -> str:
    return f"{name} holds no chats in a known format: check that it is the helpdesk's export."
