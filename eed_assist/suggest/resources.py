"""What an assistant works from, and keeping that current while it runs."""

from contextlib import suppress
from dataclasses import dataclass

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.progress import Report
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, all_rules


@dataclass
class Resources:
    """Resources that never change. Whoever opened them closes them."""

    index: Index
    generator: Generator | None
    rules: list[Rule]
    agent_name: str = ""
    model_error: str | None = None  # why the current model is not in use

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
        super().__init__(open_index(home, report), None, all_rules(self._db), name)
        self._model = current_folder(home.models)
        self._load_model()

    def _load_model(self) -> None:
        self.generator = self.model_error = None
        try:
            if self._model:
                self.generator = Generator(Bundle.open(self._model), gpu=self._gpu)
        except UserError as error:  # history still serves
            self.model_error = str(error)

    def reload(self) -> bool:
        before = self.rules, self.agent_name, self._model
        self.rules = all_rules(self._db)
        with suppress(UserError):  # a file that is being edited keeps its last good values
            self.agent_name = self._home.load_settings().agent_name
        if (model := current_folder(self._home.models)) != self._model:
            self._model = model
            self._load_model()
        return self._reload_index() or before != (self.rules, self.agent_name, self._model)

    def _reload_index(self) -> bool:
        if current_folder(self._home.indexes) == self.index.folder:
            with suppress(*DAMAGE):
                return self.index.reload()
        return self._reopen_index()

    def rebuild(self) -> bool:
        refresh(self._home, full=True)
        return self._reopen_index()

    def _reopen_index(self) -> bool:
        old, self.index = self.index, open_index(self._home)
        old.close()
        return True

    def close(self) -> None:
        self.index.close()
        self._db.close()
