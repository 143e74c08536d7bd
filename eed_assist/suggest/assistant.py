"""The one entry point behind the app, the commands, eval and Python callers."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence, Set
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args

import msgspec
from cachetools import LRUCache

from eed_assist.article import Passage
from eed_assist.chat import Chat, Source, Turn
from eed_assist.errors import UserError
from eed_assist.generation.generator import Generator
from eed_assist.privacy.abridging import WHOLE_CHARS
from eed_assist.progress import Report, silent
from eed_assist.records.choosing import LOOKUP_SECONDS, RecordChoice
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.integrity import is_damage
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.settings import Home
from eed_assist.store.records import CustomerRecord
from eed_assist.store.rules import Rule
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.completion.completer import Completer
from eed_assist.suggest.completion.from_articles import completed
from eed_assist.suggest.completion.spelling import Typo
from eed_assist.suggest.explanation import why_unanswered
from eed_assist.suggest.pipeline import Pipeline
from eed_assist.suggest.ranking.ranked import RankedPool
from eed_assist.suggest.reading import ChatReader, checked
from eed_assist.suggest.resources import HomeResources, Resources
from eed_assist.suggest.results import Answer, SearchResult, Status
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.search import search, search_passages

NO_CHATS = "There are no chats yet: run `eed-assist import FILE`, or try `eed-assist demo`."
NO_MODEL = (
    "No model is in use: run `eed-assist train`, go back to an earlier one with `eed-assist models "
    "use`, or leave out `--source model`."
)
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
        lookup_seconds: float = LOOKUP_SECONDS,
    ) -> None:
        """A suggestion waits up to `lookup_seconds` for a record from a live system."""
        self._lookup_seconds = lookup_seconds
        self._lock = threading.RLock()
        self._resources = resources or HomeResources(
            home if isinstance(home, Home) else Home.locate(home), report
        )
        self._rules: list[Rule] = []
        self._rulebook = Rulebook()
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
        resources = self._resources
        if resources.rules != self._rules:
            self._rules, self._rulebook = resources.rules, Rulebook(resources.rules)
        self._catalog = ReplyCatalog(resources.search(), self._rulebook, resources.articles)
        self._reader = ChatReader(resources, self._catalog, self._lookup_seconds)
        self._pipelines: LRUCache[tuple, Pipeline] = LRUCache(CACHED_CHATS)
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
        one_offs: bool = False,
        record: Mapping[str, Any] | None = None,
    ) -> Answer:
        """Up to three replies to a chat, and the past exchanges behind them.

        `draft` narrows them to what is being typed, `source` to one source, and `without` rules
        out exemplars by their `reply_id`. With a paragraph's `question` as `focus`, they are for
        that paragraph alone. `one_offs` allows wording that few customers share, marked. `record`
        is this customer's, on the caller's word; without it, one is looked up.
        """
        resources, rules = self._resources, self._catalog.rules
        if source == "model" and not resources.generator:
            raise UserError(resources.model_error or NO_MODEL)
        choice = self._reader.record(turns, record)
        if not (resources.index.pairs or rules.saved or resources.articles or choice.fields):
            return Answer(familiar=False, notice=NO_CHATS)
        if not turns:
            return Answer(notice=resources.model_error)
        one_offs = one_offs and resources.one_offs and rules.one_offs
        pipeline = self.pipeline(turns, source, without, focus, one_offs, record)
        found = pipeline.answer(checked(draft), source)
        notice = resources.model_error or why_unanswered(pipeline.ranked, found, resources.encoder)
        return msgspec.structs.replace(found, notice=notice, record_warning=choice.warning)

    @_repairing
    def complete(
        self,
        turns: Sequence[Turn],
        draft: str,
        *,
        source: Source | None = None,
        focus: str = "",
        record: Mapping[str, Any] | None = None,
    ) -> str:
        """What probably follows the draft of the next reply, or "" if that would be a guess."""
        pipeline = self.pipeline(
            turns or [Turn("customer", "")], source, focus=focus, one_offs=None, record=record
        )
        if not (completer := self._completers.get((pipeline, source))):
            sources = [source] if source else get_args(Source)
            completer = self._completers[pipeline, source] = Completer(pipeline.evidence, sources)
        return completed(pipeline, completer.complete, checked(draft), source in (None, "article"))

    @_repairing
    def search(self, query: str, turns: Sequence[Turn] = (), limit: int = 20) -> list[SearchResult]:
        """Saved and past replies by their content, typos forgiven, filled from the chat."""
        return search(
            self._reader.context(turns, self._reader.record(turns)),
            checked(query),
            self._as_question(query),
            limit,
        )

    @_repairing
    def search_articles(self, query: str, limit: int = 10) -> list[Passage]:
        """Passages of help articles by their words and their meaning, typos forgiven."""
        if not self._catalog.articles:
            return []
        found = search_passages(
            self._reader.context((), RecordChoice()),
            checked(query),
            self._as_question(query),
            limit,
        )
        return list(self._catalog.ruled_passages(found))

    def article(self, article_id: str) -> list[Passage]:
        """A whole help article, in its passages."""
        with self._lock:
            index = self._catalog.articles
            return list(self._catalog.ruled_passages(index.article(article_id) if index else []))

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
            return template and self._reader.masked(turns).fill(template)

    def slot_candidates(self, turns: Sequence[Turn]) -> dict[str, tuple[str, ...]]:
        """This chat's values that could fill each slot, the latest first."""
        with self._lock:
            return self._reader.masked(turns).slots.candidates

    @_repairing
    def unshared(self, turns: Sequence[Turn], text: str) -> tuple[tuple[int, int], ...]:
        """The stretches of a text that are neither trusted, in this chat, nor shared."""
        chat = self._reader.masked(turns)
        return tuple(self._catalog.wording.unshared(chat.slots.blanked(text), chat.words))

    def template(self, turns: Sequence[Turn], text: str) -> str:
        """A reply with this chat's details turned into slots, fit to be saved."""
        with self._lock:
            return self._reader.template(turns, text)

    def saved_rule(self, template: str) -> Rule | None:
        """The saved reply behind a search result."""
        with self._lock:
            return self._catalog.rules.saved_rules.get(template)

    def typos(self, turns: Sequence[Turn], draft: str) -> tuple[Typo, ...]:
        with self._lock:
            chat = (f"{turn.author or ''} {turn.text[:WHOLE_CHARS]}" for turn in turns)
            return self._catalog.spelling.typos(checked(draft), chat)

    def customer_name(self, turns: Sequence[Turn]) -> str | None:
        with self._lock:
            return self._reader.context(turns, RecordChoice()).masked.name

    def records(self, turns: Sequence[Turn], pick: CustomerRecord | None = None) -> RecordChoice:
        """This customer's records, and which is filled in. `pick` chooses that for the chat."""
        with self._lock:
            if pick and self._resources.records:
                self._resources.records.pick(turns, pick)
            return self._reader.record(turns)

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

    def _as_question(self, query: str) -> RankedPool | None:
        """The pool for a query, as if a customer had asked it."""
        if not (text := checked(query).strip()):
            return None
        context = self._reader.context([Turn("customer", text)], RecordChoice(), one_offs=True)
        return Pipeline(context, self._resources.coefficients).ranked

    def pipeline(
        self,
        turns: Sequence[Turn],
        source: Source | None = None,
        without: Set[int] = frozenset(),
        focus: str = "",
        one_offs: bool | None = False,
        record: Mapping[str, Any] | None = None,
    ) -> Pipeline:
        """The work for a chat. Completion holds no one-offs, so it takes either kind, with None."""
        model = self._resources.generator
        if (
            model
            and source != "model"
            and (not model.influence or source in ("history", "article"))
        ):
            model = None
        choice = self._reader.record(turns, record)
        chat = tuple(turns), frozenset(without), model, focus, *choice.fields.items(), choice.check
        one_offs = (chat, True) in self._pipelines if one_offs is None else one_offs
        if not (pipeline := self._pipelines.get((chat, one_offs))):
            context = self._reader.context(
                turns, choice, focus, generator=model, without=without, one_offs=one_offs
            )
            pipeline = self._pipelines[chat, one_offs] = Pipeline(
                context, self._resources.coefficients
            )
        return pipeline
