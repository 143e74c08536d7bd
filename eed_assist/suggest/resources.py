"""What an assistant works from, and keeping that current while it runs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.progress import Report, silent
from eed_assist.records.finder import RecordFinder
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.articles.writer import open_articles
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import suited_encoder
from eed_assist.retrieval.vectors.sync import (
    discard_vectors,
    embed_history,
    index_encoder,
    usable_encoder,
)
from eed_assist.settings import Home
from eed_assist.store.database import connect, data_version
from eed_assist.store.rules import Rule, all_rules
from eed_assist.suggest.background import BackgroundEmbedding
from eed_assist.suggest.ranking.adjustment import adjust_to_team, is_adjusted, team_coefficients

EMBEDDED_AT_ONCE = 1000  # pairs; a longer history is embedded while suggestions go on


@dataclass
class Resources:
    """Resources that never change. Whoever opened them closes them."""

    index: Index
    generator: Generator | None
    rules: list[Rule]
    agent_name: str = ""
    model_error: str | None = None  # why the current model is not in use
    encoder: Encoder | None = None  # the index folder must hold its vectors, or those by spelling
    articles: ArticleIndex | None = None
    sign_off: str = ""
    one_offs: bool = True  # the settings allow them
    records: RecordFinder | None = None

    def __post_init__(self) -> None:
        self._open_vectors(suited_encoder(self.encoder, self.index.metadata.english))

    def _open_vectors(self, encoder: Encoder) -> None:
        self.vectors = VectorIndex(self.index.folder, encoder)
        self.vectors.elsewhere = self._article_vector
        self.coefficients = team_coefficients(self.index.folder, encoder)

    def _article_vector(self, text: str) -> bytes | None:
        return self.articles.stored(text, self.vectors.encoder) if self.articles else None

    def search(self) -> PairSearch:
        return PairSearch(self.index, self.vectors)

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
        self.sign_off, self.one_offs = settings.sign_off, settings.one_offs
        self.records = self._records = RecordFinder(home, self._db)
        self._model = current_folder(home.models)
        self._load_model()
        self._background = BackgroundEmbedding(home)
        self.articles = open_articles(home, self._db, report)
        self._reload_vectors(report)

    def __post_init__(self) -> None:
        self._embedded_for: tuple[Path, Encoder] | None = None
        self._adjusted = False

    @property
    def embedded(self) -> float | None:
        return self._background.progress

    def _reload_vectors(self, report: Report = silent) -> bool:
        """Follow the encoder and its vectors, and embed what nobody else is embedding."""
        self.encoder = usable_encoder(self._home)
        changed = self._read_vectors()
        if self.vectors.seq < self.index.metadata.seq or not self._adjusted:
            if self.index.pairs > EMBEDDED_AT_ONCE:
                self._background.start()
            else:
                embed_history(self._home, report)
                adjust_to_team(self._home)
                changed |= self._read_vectors()
        return changed

    def _read_vectors(self) -> bool:
        wanted = folder, encoder = self.index.folder, index_encoder(self._home, self.index)
        with suppress(*DAMAGE):
            if wanted == self._embedded_for:
                changed = self.vectors.reload()
                if not self._adjusted and is_adjusted(folder, encoder):
                    self.coefficients, self._adjusted = team_coefficients(folder, encoder), True
                    return True
                return changed
        if self._embedded_for:
            self.vectors.close()
        try:
            self._open_vectors(encoder)
        except DAMAGE:
            discard_vectors(folder, encoder)
            self._open_vectors(encoder)
        self._embedded_for, self._adjusted = wanted, is_adjusted(folder, encoder)
        return True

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
        before = self._settings_and_rules
        if (version := data_version(self._db)) != self._data_version:
            self._data_version, self.rules = version, all_rules(self._db)
        with suppress(UserError):  # a file that is being edited keeps its last good values
            settings = self._home.load_settings()
            self.agent_name, self.sign_off = settings.agent_name, settings.sign_off
            self.one_offs = settings.one_offs
        if (model := current_folder(self._home.models)) != self._model:
            self._model = model
            self._load_model()
        changed = self._reload_index() | self._reload_articles() | self._reload_vectors()
        return changed | self._records.reload() or before != self._settings_and_rules

    @property
    def _settings_and_rules(self) -> tuple[object, ...]:
        return self.rules, self.agent_name, self.sign_off, self.one_offs, self._model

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
        self._records.close()
        self.vectors.close()
        self.index.close()
        self._db.close()
        if self.articles:
            self.articles.close()
