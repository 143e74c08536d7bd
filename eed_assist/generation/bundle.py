"""A trained model on disk. exports/README.md describes the format."""

import hashlib
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.settings import Home

FORMAT = 1
MANIFEST = "manifest.json"
TRUSTED_PAIRS = 10_000


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    preset: str
    created: str  # ISO 8601, UTC
    parent: str | None = None  # the bundle that training continued from
    masker: int
    query: Literal["paper", "fields"]  # how its exemplars are retrieved
    exemplars: int
    context_turns: int
    exemplar_turns: int  # of each exemplar's context that it reads
    turn_tokens: int
    state: tuple[str, ...]  # tensors that a decoder step takes, and returns as "next_" + name
    memory: tuple[str, ...]  # tensors that every step reads unchanged
    chats: int
    pairs: int
    weights: int
    steps: int
    validation_loss: float
    score: float | None = None  # usable@3 on held-out chats
    influence: float | None = None  # on suggestions, from 0 for none; 1 is the usual strength
    reads_records: bool = False  # earlier models were shown no turn for a record
    files: dict[str, str] = {}  # name -> SHA-256

    def influence_or_guess(self) -> float:
        """Where none was measured, it goes by size: from few pairs a model learns only noise."""
        guess = min(1, self.pairs / TRUSTED_PAIRS) * (self.pairs >= TRUSTED_PAIRS / 10)
        return guess if self.influence is None else self.influence


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.folder.name

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        try:
            data = (folder / MANIFEST).read_bytes()
            if msgspec.json.decode(data, type=dict).get("format", 0) > FORMAT:
                raise UserError(f"Model {folder.name} needs a newer eed-assist: upgrade this one.")
            return cls(folder, msgspec.json.decode(data, type=Manifest))
        except (OSError, TypeError, msgspec.DecodeError) as error:
            raise _damaged(folder, MANIFEST) from error

    @classmethod
    def seal(cls, folder: Path, manifest: Manifest) -> "Bundle":
        """Write the manifest of a folder's files."""
        paths = sorted(path for path in folder.iterdir() if path.name != MANIFEST)
        files = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
        manifest = msgspec.structs.replace(manifest, files=files)
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        return cls(folder, manifest)

    def read(self, name: str) -> bytes:
        """One of its files, checked against the manifest."""
        with suppress(OSError, KeyError):
            data = (self.folder / Path(name).name).read_bytes()
            if hashlib.sha256(data).hexdigest() == self.manifest.files[name]:
                return data
        raise _damaged(self.folder, name)

    def verify(self) -> None:
        for name in self.manifest.files:
            self.read(name)

    def keys(self, part: Literal["training", "validation"]) -> frozenset[int]:
        return frozenset(np.frombuffer(self.read(f"{part}.keys"), "<i8").tolist())

    def seen(self) -> frozenset[int]:
        """The keys of the chats that it was trained or validated on."""
        return self.keys("training") | self.keys("validation")

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.iterdir())

    def install(self, home: Home) -> "Bundle":
        """Copy it among a home's models, whole or not at all. It does not become current."""
        target = home.folder(home.models) / self.name
        with suppress(UserError):
            if (present := Bundle.open(target)).manifest == self.manifest:
                present.verify()
                return present
        partial = home.models / f".{secrets.token_hex(6)}"
        try:
            partial.mkdir(mode=0o700)
            for name in (*self.manifest.files, MANIFEST):
                shutil.copyfile(self.folder / name, partial / name)
            shutil.rmtree(target, ignore_errors=True)
            partial.rename(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        return Bundle(target, self.manifest)


def bundles(home: Home) -> list[Bundle]:
    """A home's readable bundles, oldest first."""
    found = []
    for path in home.models.glob(f"[!.]*/{MANIFEST}"):
        with suppress(UserError):
            found.append(Bundle.open(path.parent))
    return sorted(found, key=lambda bundle: (bundle.manifest.created, bundle.name))


def current_bundle(home: Home) -> Bundle | None:
    folder = current_folder(home.models)
    return Bundle.open(folder) if folder else None


def _damaged(folder: Path, name: str) -> UserError:
    return UserError(
        f"Model {folder.name} is damaged ({name} is missing or changed): choose another with "
        "`eed-assist models`, train again, or install the pack again."
    )
