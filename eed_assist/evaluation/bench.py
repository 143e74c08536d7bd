"""A history, and real replies from outside it to test an assistant on."""

import math
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain

from sqlite_utils import Database

from eed_assist.chat import Record, Source
from eed_assist.evaluation.answers import marked
from eed_assist.evaluation.cases import EvalCase, sample
from eed_assist.evaluation.outcomes import ReplyScore
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.privacy.masker import Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.records.choosing import choose_record
from eed_assist.retrieval.articles.writer import open_articles
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.encoder import Encoder, adapted_encoder, pretrained_encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING, suited_encoder
from eed_assist.retrieval.vectors.writer import update_vectors
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.records import customer_address, find_records, named_ids
from eed_assist.store.rules import all_rules
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.ranking.adjustment import adjust
from eed_assist.suggest.resources import Resources
from eed_assist.suggest.results import Answer

FEWEST_KEPT = 150  # cases, however short the time


class SystemUnderTest:
    """The assistant, as it would sit on the desk of each reply's author."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._assistant = resources, Assistant(resources=resources)

    def suggest(
        self, case: EvalCase, source: Source | None = None, *, one_offs: bool = False
    ) -> Answer:
        self._resources.agent_name = case.agent
        return self._assistant.suggest(
            case.context, source=source, one_offs=one_offs, record=case.record
        )

    def complete(self, case: EvalCase, draft: str) -> str:
        self._resources.agent_name = case.agent
        return self._assistant.complete(case.context, draft, record=case.record)


def _with_record(db: Database, case: EvalCase) -> EvalCase:
    """With the record that the app would choose from the tables. No live system is asked."""
    turns = case.context
    address = customer_address(turns)
    found = find_records(db, address, list(chain(*named_ids(turns))))
    return replace(case, looked_up=choose_record(turns, address, found).fields or None)


class Bench:
    def __init__(
        self,
        home: Home,
        index: Index,
        chats: Iterable[Record],
        replies: int,
        report: Report = silent,
    ) -> None:
        """Up to so many `replies` of the `chats` are tested, with the home's rules and articles."""
        self.home, self.index, self.report = home, index, report
        self.masker = Masker(index.lexicon, index.metadata.hide, index.metadata.keep)
        self._open = ExitStack()
        with closing(connect(home)) as db:
            cases = [_with_record(db, case) for case in sample(chats, replies)]
            self.cases, self.rules = marked(cases, index, self.masker), all_rules(db)
            if articles := open_articles(home, db, report):
                self._open.callback(articles.close)
        self._articles = articles

    def close(self) -> None:
        self._open.close()

    def pretrained_vectors(self) -> VectorIndex | None:
        if (encoder := self._embedded(pretrained_encoder(self.home))) is SPELLING:
            return None
        return self._open.enter_context(closing(VectorIndex(self.index.folder, encoder)))

    def assistant(self, bundle: Bundle | None) -> SystemUnderTest:
        """As it would be served with that model in use."""
        adapted = adapted_encoder(bundle.folder) if bundle else None
        return self._assistant(
            self.generator(bundle) if bundle else None, adapted or pretrained_encoder(self.home)
        )

    def generator(self, bundle: Bundle) -> Generator:
        return Generator(bundle, gpu=self.home.load_settings().device != "cpu")

    def outcomes(
        self, model: Generator | None, encoder: Encoder | None, seconds: float = math.inf
    ) -> list[ReplyScore]:
        return self.outcomes_of(self._assistant(model, encoder), seconds)

    def outcomes_of(
        self, assistant: SystemUnderTest, seconds: float = math.inf
    ) -> list[ReplyScore]:
        """Cases that the `seconds` do not reach are dropped, so later tests are as short."""
        deadline, found = time.monotonic() + seconds, list[ReplyScore]()
        for case in counted(self.cases, "Testing", len(self.cases), self.report):
            if len(found) >= FEWEST_KEPT and time.monotonic() > deadline:
                break
            found.append(ReplyScore.of(case, assistant.suggest(case).suggestions))
        self.cases = self.cases[: len(found)]
        return found

    def _embedded(self, encoder: Encoder | None) -> Encoder:
        """Embed the history with the encoder, or by spelling if that does not suit it."""
        encoder = suited_encoder(encoder, self.index.metadata.english)
        known = current_folder(self.home.indexes)
        known = None if known == self.index.folder else known
        update_vectors(self.index, encoder, known=known, report=self.report)
        return encoder

    def _assistant(self, model: Generator | None, encoder: Encoder | None) -> SystemUnderTest:
        adjust(self.index, self._embedded(encoder), self.report)
        resources = Resources(
            self.index, model, self.rules, encoder=encoder, articles=self._articles
        )
        resources.one_offs = self.home.load_settings().one_offs
        self._open.callback(resources.vectors.close)
        return SystemUnderTest(resources)
