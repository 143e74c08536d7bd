"""What an assistant works from, and keeping that current while it runs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.articles.writer import open_articles
from eed_assist.retrieval.calibration import Tuning
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.tuning import stored_tuning
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.sync import discard_vectors, embed_history, usable_encoder
from eed_assist.settings import Home
from eed_assist.store.database import connect, data_version
from eed_assist.store.rules import Rule, all_rules
from eed_assist.suggest.background import BackgroundEmbedding

EMBEDDED_AT_ONCE = 1000  # pairs; a longer history is embedded while suggestions go on


@dataclass
class Resources:
    """Resources that never change. Whoever opened them closes them."""

    index: Index
    generator: Generator | None
    rules: list[Rule]
    agent_name: str = ""
    model_error: str | None = None  # why the current model is not in use
    encoder: Encoder | None = None  # the index folder must hold its vectors
    tuning: Tuning | None = None  # overrides the model's and the index's
    articles: ArticleIndex | None = None
    sign_off: str = ""

    def __post_init__(self) -> None:
        self._vectors = VectorIndex(self.index.folder, self.encoder) if self.encoder else None

    def search(self, saved: Sequence[tuple[str, str]]) -> PairSearch:
        models = self.generator and self.generator.manifest.tuning
        tuning = self.tuning or models or stored_tuning(self.index.folder, self.encoder)
        return PairSearch(self.index, self._vectors, tuning or Tuning(), saved)

    @property
    def embedded(self) -> float | None:
        return None

    def written(self) -> bool:
        """Whether the store has changed since the last reload."""
        return False

    def reload(self) -> bool:
        return False

    def rebuild(self) -> bool:
        """Replace a damaged index, and say whether that could be done."""
        return False

    def close(self) -> None:
        """Nothing here is its own."""


class HomeResources(Resources):
    def __init__(self, home: Home, report: Report) -> None:
        self._home = home
        settings = home.load_settings()
        name, self._gpu = settings.agent_name, settings.device != "cpu"
        self._db = connect(home)
        self._data_version = data_version(self._db)
        super().__init__(open_index(home, report), None, all_rules(self._db), name)
        self.sign_off = settings.sign_off
        self._model = current_folder(home.models)
        self._load_model()
        self._background, self._tuned = BackgroundEmbedding(home), False
        self._embedded_for: tuple[Path, Encoder | None] | None = None
        self._reload_vectors(report)
        self.articles = open_articles(home, self._db, report)

    @property
    def embedded(self) -> float | None:
        return self._background.progress

    def _reload_vectors(self, report: Report = silent) -> bool:
        """Follow the encoder and its vectors, and embed what nobody else is embedding."""
        folder, encoder = self.index.folder, usable_encoder(self._home)
        changed = (folder, encoder) != self._embedded_for
        if changed:
            self._close_vectors()
            self.encoder, self._embedded_for, self._tuned = encoder, (folder, encoder), False
        changed |= self._read_vectors()
        if not self._tuned or (self._vectors and self._vectors.seq < self.index.metadata.seq):
            if self.index.pairs > EMBEDDED_AT_ONCE:
                self._background.start()
            else:
                embed_history(self._home, report)
                changed |= self._read_vectors()
        return changed

    def _read_vectors(self) -> bool:
        folder, tuned = self.index.folder, self._tuned
        self._tuned = tuned or bool(stored_tuning(folder, self.encoder))
        if not self.encoder:
            return tuned != self._tuned
        try:
            if self._vectors:
                return self._vectors.reload() or tuned != self._tuned
            self._vectors = VectorIndex(folder, self.encoder)
        except DAMAGE:
            self._close_vectors()
            discard_vectors(folder, self.encoder)
            self._tuned = False
        return True

    def _close_vectors(self) -> None:
        if self._vectors:
            self._vectors.close()
        self._vectors = None

    def _load_model(self) -> None:
        self.generator = self.model_error = None
        try:
            if self._model:
                self.generator = Generator(Bundle.open(self._model), gpu=self._gpu)
        except UserError as error:  # history still serves
            self.model_error = str(error)

    def written(self) -> bool:
        return data_version(self._db) != self._data_version

    def reload(self) -> bool:
        before = self.rules, self.agent_name, self.sign_off, self._model
        if (version := data_version(self._db)) != self._data_version:
            self._data_version, self.rules = version, all_rules(self._db)
        with suppress(UserError):  # a file that is being edited keeps its last good values
            settings = self._home.load_settings()
            self.agent_name, self.sign_off = settings.agent_name, settings.sign_off
        if (model := current_folder(self._home.models)) != self._model:
            self._model = model
            self._load_model()
        changed = self._reload_index() | self._reload_vectors() | self._reload_articles()
        return changed or before != (self.rules, self.agent_name, self.sign_off, self._model)

    def _reload_articles(self) -> bool:
        old, self.articles = self.articles, open_articles(self._home, self._db, held=self.articles)
        if old and old is not self.articles:
            old.close()
        return old is not self.articles

    def _reload_index(self) -> bool:
        if current_folder(self._home.indexes) == self.index.folder:
            with suppress(*DAMAGE):
                return self.index.reload()
        return self._reopen_index()

    def rebuild(self) -> bool:
        refresh(self._home, full=True)
        return self._reopen_index() | self._reload_vectors()

    def _reopen_index(self) -> bool:
        old, self.index = self.index, open_index(self._home)
        old.close()
        return True

    def close(self) -> None:
        self._background.stop()
        self._close_vectors()
        self.index.close()
        self._db.close()
        if self.articles:
            self.articles.close()
