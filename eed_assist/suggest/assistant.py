"""The one entry point behind the app, the commands, eval and Python callers."""

import os
import threading
from collections.abc import Callable, Sequence, Set
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

import msgspec
from cachetools import LRUCache

from eed_assist.article import Passage
from eed_assist.chat import MAX_MESSAGE_CHARS, Chat, Source, Turn
from eed_assist.errors import UserError
from eed_assist.generation.generator import Generator
from eed_assist.privacy.abridging import WHOLE_CHARS, abridged
from eed_assist.privacy.masker import MaskedChat, Masker
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.integrity import is_damage
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from eed_assist.suggest.article_retriever import searched_passages
from eed_assist.suggest.candidates import ARTICLE
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.completion.completer import Completer
from eed_assist.suggest.completion.spelling import Typo
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.paragraphs.focus import focused
from eed_assist.suggest.paragraphs.library import CurrentLibrary
from eed_assist.suggest.pipeline import BY_SOURCE, KINDS, answer, gather
from eed_assist.suggest.resources import HomeResources, Resources
from eed_assist.suggest.results import Answer, SearchResult, Status
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.search import search
from eed_assist.suggest.sources.excerpts import completed
from eed_assist.text import printable

NO_CHATS = "There are no chats yet: run `eed-assist import FILE`, or try `eed-assist demo`."
NO_MODEL = "There is no model yet: run `eed-assist train`, or leave out `--source model`."
SMALL_HISTORY = (
    "This history is too small to share much, so one-off replies are held back: open an exemplar "
    "to use one, or approve it in `eed-assist review`."
)
TOO_LONG = f"A message may hold {MAX_MESSAGE_CHARS:,} characters: shorten this one."
SMALL_HISTORY_CHATS = 100
MAX_TURNS = 10_000
P = ParamSpec("P")
T = TypeVar("T")
CACHED_CHATS = 8  # one for each chat that an agent may switch between


def _repairing(
    method: Callable[Concatenate["Assistant", P], T],
) -> Callable[Concatenate["Assistant", P], T]:
    """Run a method under the lock. If it meets damage in the index, rebuild that and try again."""

    @wraps(method)
    def repairing(self: "Assistant", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            try:
                return method(self, *args, **kwargs)
            except BaseException as error:
                if not (
                    is_damage(error, self._resources.index.folder) and self._resources.rebuild()
                ):
                    raise
            self._take_resources()
            return method(self, *args, **kwargs)

    return repairing


class Assistant:
    """Suggests and completes replies from a home's chats. It stores nothing, and is thread-safe."""

    def __init__(
        self,
        home: Home | str | os.PathLike[str] | None = None,
        *,
        report: Report = silent,
        resources: Resources | None = None,
    ) -> None:
        self._lock = threading.RLock()
        self._resources = resources or HomeResources(
            home if isinstance(home, Home) else Home.locate(home), report
        )
        self._rules: list[Rule] = []
        self._rulebook, self._search = Rulebook(), self._resources.search([])
        self._take_resources()

    @classmethod
    def of(
        cls,
        index: Index,
        generator: Generator | None = None,
        rules: Sequence[Rule] = (),
        encoder: Encoder | None = None,
    ) -> Self:
        """An assistant over an index and a model that belong to no home, as in evaluation."""
        return cls(resources=Resources(index, generator, list(rules), encoder=encoder))

    def _take_resources(self) -> None:
        """Each closed chat changes the index, so what does not rest on that is kept."""
        index = self._resources.index
        if self._resources.rules != self._rules:
            self._rules, self._rulebook = self._resources.rules, Rulebook(self._resources.rules)
        rules = self._rulebook
        if (search := self._resources.search(list(rules.saved.items()))) != self._search:
            self._search = search
        self._catalog = ReplyCatalog(index, rules, self._resources.articles)
        self._paragraphs = CurrentLibrary(self._catalog, self._search)
        self._masker = Masker(
            index.lexicon, index.metadata.hide, (*index.metadata.keep, *rules.approved_texts)
        )
        self._gathered: LRUCache[tuple, Evidence] = LRUCache(CACHED_CHATS)
        self._completers: LRUCache[tuple, Completer] = LRUCache(CACHED_CHATS)

    @_repairing
    def suggest(
        self,
        turns: Sequence[Turn],
        *,
        draft: str = "",
        source: Source | None = None,
        without: Set[int] = frozenset(),
        focus: str = "",
    ) -> Answer:
        """Up to three replies to a chat, and the past exchanges behind them.

        `draft` narrows them to what is being typed, `source` to one source, and `without` rules
        out exemplars by their `reply_id`. With a paragraph's `question` as `focus`, they are for
        that paragraph alone.
        """
        resources, only = self._resources, source and BY_SOURCE[source]
        if only and only.generated and not resources.generator:
            raise UserError(resources.model_error or NO_MODEL)
        if not resources.index.pairs and not self._catalog.rules.saved and not resources.articles:
            return Answer(familiar=False, notice=NO_CHATS)
        if not turns:
            return Answer(notice=resources.model_error)
        found = answer(self._evidence(turns, source, without, focus), _checked(draft), only)
        return msgspec.structs.replace(found, notice=resources.model_error or self._small(found))

    @_repairing
    def complete(
        self, turns: Sequence[Turn], draft: str, *, source: Source | None = None, focus: str = ""
    ) -> str:
        """What probably follows the draft of the next reply, or "" if that would be a guess."""
        evidence = self._evidence(turns or [Turn("customer", "")], source, focus=focus)
        if not (completer := self._completers.get((evidence, source))):
            kinds = [BY_SOURCE[source]] if source else KINDS
            completer = self._completers[evidence, source] = Completer(evidence, kinds)
        return completed(evidence, completer.complete, _checked(draft), ARTICLE in completer.kinds)

    def search_articles(self, query: str, limit: int = 10) -> list[Passage]:
        """Passages of help articles by their words and their meaning, typos forgiven."""
        with self._lock:
            index = self._catalog.articles
            found = searched_passages(index, _checked(query), limit) if index else []
            return list(self._catalog.ruled_passages(found))

    def article(self, article_id: str) -> list[Passage]:
        """A whole help article, in its passages."""
        with self._lock:
            index = self._catalog.articles
            return list(self._catalog.ruled_passages(index.article(article_id) if index else []))

    @_repairing
    def search(self, query: str, turns: Sequence[Turn] = (), limit: int = 20) -> list[SearchResult]:
        """Saved and past replies by their content, typos forgiven, filled from the chat."""
        return search(self._context(turns), _checked(query), limit)

    @_repairing
    def past_chat(self, key: int) -> Chat | None:
        """The whole masked chat of an exemplar."""
        chat, rules = self._resources.index.chat(key), self._catalog.rules

        def shown(turn: Turn) -> Turn:
            text = rules.for_display(turn.text) if turn.role == "agent" else rules.redact(turn.text)
            return msgspec.structs.replace(turn, text=text or "[…]")

        return chat and Chat(chat.id, tuple(map(shown, chat.turns)))

    def reuse(self, turns: Sequence[Turn], reply: str) -> str | None:
        """An exemplar's reply, filled from this chat. None if it may be read but not sent."""
        with self._lock:
            rules = self._catalog.rules
            template = rules.approved_as(reply) if rules.approved_only else reply
            return template and self._read(turns).fill(template)

    def slot_candidates(self, turns: Sequence[Turn]) -> dict[str, tuple[str, ...]]:
        """This chat's values that could fill each slot, the latest first."""
        with self._lock:
            return self._read(turns).slots.candidates

    @_repairing
    def unshared(self, turns: Sequence[Turn], text: str) -> tuple[tuple[int, int], ...]:
        """The stretches of a text that are neither trusted, in this chat, nor shared."""
        chat = self._read(turns)
        return tuple(self._catalog.wording.unshared(chat.slots.blanked(text), chat.words))

    def template(self, turns: Sequence[Turn], text: str) -> str:
        """A reply with this chat's details turned into slots, fit to be saved."""
        with self._lock:
            # Not abridged: a detail that was not read would be saved as it stands.
            whole = [
                msgspec.structs.replace(t, text=_checked(t.text)) for t in _within_limits(turns)
            ]
            return self._masker.read(whole, self._resources.agent_name).mask(_checked(text))

    def saved_rule(self, template: str) -> Rule | None:
        """The saved reply behind a search result."""
        with self._lock:
            return self._catalog.rules.saved_rules.get(template)

    def typos(self, turns: Sequence[Turn], draft: str) -> tuple[Typo, ...]:
        with self._lock:
            chat = (f"{turn.author or ''} {turn.text[:WHOLE_CHARS]}" for turn in turns)
            return self._catalog.spelling.typos(_checked(draft), chat)

    def customer_name(self, turns: Sequence[Turn]) -> str | None:
        with self._lock:
            return self._read(turns).name

    def status(self) -> Status:
        with self._lock:
            model = self._resources.generator
            return Status(
                self._resources.index.metadata.chats,
                model.bundle.name if model else None,
                model.provider if model else None,
                encoder=encoder.name if (encoder := self._resources.encoder) else None,
                embedded=self._resources.embedded,
                articles=articles.metadata.articles
                if (articles := self._resources.articles)
                else 0,
            )

    def reload(self, *, quick: bool = False) -> bool:
        """Pick up a changed index, model, rules or settings, and say whether there was any.

        `quick`, for every keystroke, looks no further unless chats or rules were written.
        """
        with self._lock:
            if quick and not self._resources.written():
                return False
            if changed := self._resources.reload():
                self._take_resources()
            return changed

    def close(self) -> None:
        with self._lock:
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _small(self, found: Answer) -> str | None:
        """Says so when a history is too small to share the reply that fits best."""
        chats = self._resources.index.metadata.chats
        held = found.exemplars and self._catalog.wording.unshared(found.exemplars[0].reply)
        return SMALL_HISTORY if held and chats < SMALL_HISTORY_CHATS else None

    def _read(self, turns: Sequence[Turn]) -> MaskedChat:
        return self._context(turns).masked

    def _context(
        self, turns: Sequence[Turn], model: Generator | None = None, without: Set[int] = frozenset()
    ) -> SuggestionContext:
        turns, unsure = abridged(_within_limits(turns), self._masker.lexicon.known)
        return SuggestionContext(
            turns,
            self._masker.read(turns, self._resources.agent_name, unsure),
            self._catalog,
            self._search,
            self._paragraphs,
            model,
            without,
            sign_off=self._resources.sign_off,
        )

    def _evidence(
        self,
        turns: Sequence[Turn],
        source: Source | None,
        without: Set[int] = frozenset(),
        focus: str = "",
    ) -> Evidence:
        model, only = self._resources.generator, source and BY_SOURCE[source]
        wanted = only and only.generated
        if model and not wanted and not (model.influence and (not only or only.uses_model)):
            model = None
        key = tuple(turns), frozenset(without), model
        if not (evidence := self._gathered.get(key)):
            evidence = self._gathered[key] = gather(self._context(turns, model, without))
        if focus and focus not in evidence.derived:
            evidence.derived[focus] = focused(evidence, _checked(focus))
        return evidence.derived[focus] if focus else evidence


def _checked(text: str) -> str:
    if len(text) > MAX_MESSAGE_CHARS:
        raise UserError(TOO_LONG)
    return printable(text)


def _within_limits(turns: Sequence[Turn]) -> Sequence[Turn]:
    if len(turns) > MAX_TURNS:
        raise UserError(f"A chat may hold {MAX_TURNS:,} turns: pass the latest ones.")
    if any(len(turn.text) > MAX_MESSAGE_CHARS for turn in turns):
        raise UserError(TOO_LONG)
    return turns
