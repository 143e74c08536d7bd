"""Taking text from exemplars, articles and search, and keeping the saved replies."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.article import Passage
from eed_assist.desk.controllers.replying import ReplyController
from eed_assist.desk.controllers.suggesting import SuggestionController
from eed_assist.desk.events import Notice
from eed_assist.desk.session import Session
from eed_assist.desk.state.framing import body_span
from eed_assist.desk.state.marks import phrases_at
from eed_assist.errors import UserError
from eed_assist.language.letters import split_letter
from eed_assist.store.rules import Rule, add_rules, edit_saved, remove_rule
from eed_assist.suggest.results import Exemplar, SearchResult
from eed_assist.suggest.sources.short_answers import with_question

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant

SEARCH_PASSAGES = 4  # So many passages are listed above the past replies, and the rest below them.


class FoundReply(NamedTuple):
    result: SearchResult
    unshared: tuple[str, ...] = ()
    saved: bool = False  # someone chose it for reuse


SearchItem = FoundReply | Passage


class LookupController:
    def __init__(
        self, session: Session, suggestions: SuggestionController, replies: ReplyController
    ) -> None:
        self._session, self._replies, self._context = session, replies, suggestions.context

    def use_exemplar(self, exemplar: Exemplar) -> None:
        if exemplar.outdated:
            raise UserError(f"That reply is outdated: {exemplar.outdated}.")
        chat = self._session.chat
        context, draft = self._context(), chat.draft.text

        def reuse(assistant: "Assistant") -> tuple[str, tuple[str, ...]]:
            text = assistant.reuse(turns := context(), exemplar.reply) or ""
            return text, phrases_at(text, assistant.unshared(turns, text))

        def use(reply: tuple[str, tuple[str, ...]]) -> None:
            if not reply[0]:
                raise UserError("That reply is not approved: use a suggestion, or search.")
            if chat.draft.text == draft:  # a second key press must not insert it twice
                chat.count_keys()
                self._replies.insert(reply[0], "history", reply[1])

        self._session.ask("use", reuse, use)

    def use(self, item: SearchItem) -> None:
        if isinstance(item, Passage) and item.text == item.url:  # a link needs no heading
            self.use_link(item)
        elif isinstance(item, Passage):
            self._replies.insert(with_question(_sendable(item)), "article")
        else:
            self._replies.insert(item.result.text, item.result.source, item.unshared)

    def use_link(self, passage: Passage) -> None:
        if not _sendable(passage).url:
            raise UserError("This article has no link.")
        self._replies.insert(passage.url, "article")

    def article(self, passage: Passage, then: Callable[[list[Passage]], object]) -> None:
        self._session.ask("article", lambda it: it.article(passage.id), then)

    def search(self, query: str, then: Callable[[list[SearchItem]], object]) -> None:
        """Saved replies, then articles, then past replies."""
        context, sign_off = self._context(), self._session.settings.sign_off
        has_frame = bool(self._session.chat.frame)

        def find(assistant: "Assistant") -> list[SearchItem]:
            turns, saved, past = context(), [], []
            if sign_off and query.casefold() in f"sign-off {sign_off.casefold()}":
                saved.append(
                    FoundReply(SearchResult(sign_off, "", "saved", "Your sign-off"), saved=True)
                )
            for result in assistant.search(query, turns):
                if assistant.saved_rule(result.template):
                    if has_frame:  # the mail's greeting and closing replace the saved reply's
                        body = split_letter(result.template).body
                        filled = assistant.reuse(turns, body) or split_letter(result.text).body
                        result = replace(result, text=filled)
                    saved.append(FoundReply(result, saved=True))
                else:
                    unshared = phrases_at(result.text, assistant.unshared(turns, result.text))
                    past.append(FoundReply(result, unshared))
            passages = assistant.search_articles(query) if query.strip() else []
            return [*saved, *passages[:SEARCH_PASSAGES], *past, *passages[SEARCH_PASSAGES:]]

        self._session.ask("search", find, then)

    def reply_template(self, then: Callable[[str, tuple[str, ...]], object]) -> None:
        """The body of the draft or else the last reply, with slots, and its marked words."""
        chat, context = self._session.chat, self._context()
        text, unshared = chat.body if chat.draft.role == "agent" else "", chat.unshared
        if not text.strip():
            sent = next((turn.text for turn in reversed(chat.turns) if turn.role == "agent"), "")
            text, unshared = sent[slice(*body_span(sent, chat.usual_frame))], chat.sent_unshared
        if not text.strip():
            raise UserError("Write or send a reply first, then save it.")
        self._session.ask(
            "template",
            lambda assistant: assistant.template(context(), text.strip()),
            lambda template: then(template, unshared),
        )

    def saved_rule(self, result: SearchResult, then: Callable[[Rule], object]) -> None:
        self._session.ask(
            "rule", lambda it: it.saved_rule(result.template), lambda r: r and then(r)
        )

    def save_reply(self, rule: Rule) -> None:
        say = self._session.on_ui_thread(self._session.emit)

        def save(db: Database) -> None:
            if add_rules(db, [rule]):
                say(Notice(f"Saved, in place of the earlier “{rule.title}”."))

        self._session.emit(Notice("Saved. {search} finds it, and it may be suggested."))
        self._session.writer.change_rules(save)

    def edit_reply(self, old: Rule, new: Rule) -> None:
        self._session.writer.change_rules(lambda db: edit_saved(db, old, new))

    def delete_reply(self, rule: Rule) -> None:
        """The next pack would bring its own reply back, so that one is blocked."""
        if rule.origin == "pack":
            self.block(rule.text)
        else:
            self._session.writer.change_rules(lambda db: remove_rule(db, rule))

    def block(self, *templates: str) -> None:
        rules = [Rule("block", template) for template in templates]
        self._session.writer.change_rules(lambda db: add_rules(db, rules))
        self._session.emit(Notice("Blocked: it will not be suggested again."))


def _sendable(passage: Passage) -> Passage:
    if passage.internal:
        raise UserError("This article is internal: it is for you to read, and not to send.")
    return passage
