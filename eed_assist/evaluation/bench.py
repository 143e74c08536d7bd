"""A history, and real replies from outside it to test an assistant on."""

from collections.abc import Iterable
from contextlib import closing

from eed_assist.chat import Record, Source
from eed_assist.evaluation.answers import marked
from eed_assist.evaluation.cases import EvalCase, sample
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.privacy.masker import Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.index import Index
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.resources import Resources
from eed_assist.suggest.results import Answer


class SystemUnderTest:
    """The assistant, as it would sit on the desk of each reply's author."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._assistant = resources, Assistant(resources=resources)

    def suggest(self, case: EvalCase, source: Source | None = None) -> Answer:
        self._resources.agent_name = case.agent
        return self._assistant.suggest(case.context, source=source)

    def complete(self, case: EvalCase, draft: str) -> str:
        self._resources.agent_name = case.agent
        return self._assistant.complete(case.context, draft)


class Bench:
    def __init__(
        self,
        home: Home,
        index: Index,
        chats: Iterable[Record],
        replies: int,
        report: Report = silent,
    ) -> None:
        """Up to so many `replies` of the `chats` are tested, under the home's rules."""
        self.home, self.index, self.report = home, index, report
        self.masker = Masker(index.lexicon, index.metadata.hide, index.metadata.keep)
        self.cases = marked(sample(chats, replies), index, self.masker)
        with closing(connect(home)) as db:
            self.rules = all_rules(db)

    def assistant(self, bundle: Bundle | None) -> SystemUnderTest:
        gpu = self.home.load_settings().device != "cpu"
        model = Generator(bundle, gpu=gpu) if bundle else None
        return SystemUnderTest(Resources(self.index, model, self.rules))

    def usable(self, bundle: Bundle | None) -> float:
        """The share of replies for which one of the three suggestions needs little editing."""
        assistant = self.assistant(bundle)
        hits = sum(
            any(case.usable([found.text for found in assistant.suggest(case).suggestions]))
            for case in counted(self.cases, "Testing", len(self.cases), self.report)
        )
        return hits / max(len(self.cases), 1)
