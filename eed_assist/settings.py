"""Typed settings, and where everything is kept."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from eed_assist.errors import UserError
from eed_assist.files import write_atomically

Device = Literal["auto", "cpu", "gpu"]
_CENTURY = 36_500  # days; a longer setting would reach back past the calendar's start


class Settings(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    agent_name: str = ""
    sign_off: str = ""
    welcomed: bool = False  # the app has asked for the name and sign-off
    copy_only: bool = False  # replies in the inbox are copied, and not sent
    one_offs: bool = True  # answers that few customers were given may be offered, marked
    theme: str = ""
    keys: dict[str, str] = {}  # action -> keys, separated by commas
    retention_days: int = 0  # 0 keeps chats for ever
    device: Device = "auto"  # where models run and train; "auto" takes a GPU that works

    def retention_cutoff(self) -> datetime | None:
        """What is older is erased. None if everything is kept."""
        days = min(self.retention_days, _CENTURY)
        return datetime.now(UTC) - timedelta(days) if days > 0 else None


def shared_encoders() -> Path:
    """Where downloaded sentence encoders are kept, for all of a user's homes."""
    usual = platformdirs.user_data_dir("eed-assist-encoders", appauthor=False)
    return Path(os.environ.get("EED_ASSIST_ENCODERS") or usual).expanduser().absolute()


@dataclass(frozen=True)
class Home:
    """The folder that holds one person's chats, index, models and settings."""

    path: Path

    @classmethod
    def locate(cls, path: str | os.PathLike[str] | None = None) -> "Home":
        chosen = path or os.environ.get("EED_ASSIST_HOME")
        folder = Path(chosen or platformdirs.user_data_dir("eed-assist", appauthor=False))
        return cls(folder.expanduser().absolute())

    @property
    def database(self) -> Path:
        return self.path / "chats.db"

    @property
    def backups(self) -> Path:
        """Copies of the database from before it was migrated. Erasing removes them."""
        return self.path / "backups"

    @property
    def indexes(self) -> Path:
        return self.path / "index"

    @property
    def articles(self) -> Path:
        """The index of the help articles."""
        return self.path / "article-index"

    @property
    def models(self) -> Path:
        return self.path / "models"

    @property
    def encoders(self) -> Path:
        """A sentence encoder for this home alone, such as a pack's."""
        return self.path / "encoder"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def desk(self) -> Path:
        """A lock for each open chat, and changes that wait for a busy database."""
        return self.path / "desk"

    @property
    def connections(self) -> Path:
        return self.path / "connections.json"

    @property
    def outbox(self) -> Path:
        """Replies on their way to a helpdesk."""
        return self.path / "outbox"

    @property
    def report(self) -> Path:
        """The page that `refresh` writes. It quotes chats, so erasing removes it."""
        return self.path / "report.html"

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.toml"

    def folder(self, path: Path) -> Path:
        """Make a folder of this home, which only its owner may enter."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def load_settings(self) -> Settings:
        try:
            text = self.settings_file.read_text(encoding="utf-8-sig")
            return msgspec.toml.decode(text, type=Settings)
        except FileNotFoundError:
            return Settings()
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UserError(
                f"{self.settings_file} cannot be read ({error}): correct it or delete it."
            ) from error

    def save_settings(self, settings: Settings) -> None:
        self.folder(self.path)
        write_atomically(self.settings_file, msgspec.toml.encode(settings))
