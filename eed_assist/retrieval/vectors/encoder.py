"""The pretrained sentence encoder, which turns texts into vectors of their meaning."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec
import numpy as np
import tokenizers
from numpy.typing import NDArray

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.overlap import Started
from eed_assist.retrieval import schema
from eed_assist.runtime import OnnxSession
from eed_assist.settings import Home, shared_encoders

MODEL, TOKENIZER, MANIFEST = "encoder.onnx", "encoder-tokenizer.json", "encoder.json"
MAX_TOKENS = 256  # the rest of a longer text is not read
ENGLISH_SHARE = 0.8  # of a history's chats; with fewer, the multilingual encoder suits it better
Vectors = NDArray[np.float32]


class EncoderManifest(msgspec.Struct, frozen=True):
    name: str
    files: dict[str, str]  # name -> SHA-256
    overconfidence: float = 0.0  # log odds by which adapting it has made every answer likelier

    @property
    def identity(self) -> str:
        digests = (self.files.get(name, "") for name in (MODEL, TOKENIZER))
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16]


class Encoder:
    """Safe to share between threads. Its weights are loaded and checked on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            data = (folder / MANIFEST).read_bytes()
            self.manifest = msgspec.json.decode(data, type=EncoderManifest)
        except (OSError, msgspec.DecodeError) as error:
            raise self._damaged(MANIFEST) from error
        self.name, self.overconfidence = self.manifest.name, self.manifest.overconfidence
        self.english_only = self.name.startswith("english")  # adapted or not
        self.identity = self.manifest.identity  # vectors made under another one are stale
        self._cached = lru_cache(maxsize=1024)(self._embed)
        self._started: WeakValueDictionary[str, Started[Vectors]] = WeakValueDictionary()

    @cached_property
    def dimensions(self) -> int:
        return len(self._embed(""))

    def prefetch(self, text: str) -> None:
        """Start on a text on another core, for `embed_one`."""
        if text not in self._started:
            self._started[text] = Started(partial(self._cached, text))

    def embed_one(self, text: str) -> Vectors:
        return started.result() if (started := self._started.get(text)) else self._cached(text)

    def embed(self, texts: Sequence[str], threads: int | None = None) -> Vectors:
        """A unit vector for each text, on every core unless `threads` says otherwise.

        Each text is run alone: int8 scales are chosen for a whole batch, so in a batch a text's
        vector would depend on its companions.
        """
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.empty((len(rows), self.dimensions), np.float32)
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            for row, vector in enumerate(pool.map(self._embed, rows)):
                vectors[row] = vector
        return vectors[[rows[text] for text in texts]]

    def try_out(self) -> None:
        """A ValueError says that it does not run."""
        try:
            vectors = self.embed(["Hello", "Where is my order? " * MAX_TOKENS], threads=1)
        except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no other class
            raise ValueError(f"its encoder does not run here: {str(error)[:200]}") from error
        if vectors.ndim != 2 or not np.isfinite(vectors).all():
            raise ValueError("its encoder gives no vectors")

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text[: 8 * MAX_TOKENS]).ids

    def read(self, name: str) -> bytes:
        """One of its files, checked against the manifest."""
        try:
            data = (self.folder / name).read_bytes()
        except OSError as error:
            raise self._damaged(name) from error
        if hashlib.sha256(data).hexdigest() != self.manifest.files.get(name):
            raise self._damaged(name)
        return data

    def _embed(self, text: str) -> Vectors:
        ids = np.array([self.tokens(text)], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vector = self._session(feed)[self._session.outputs[0]][0].mean(0)
        vector /= np.linalg.norm(vector)
        vector.flags.writeable = False  # `embed_one` hands the same array to every caller
        return vector

    @cached_property
    def _session(self) -> OnnxSession:
        return OnnxSession(self.read(MODEL))

    @cached_property
    def _tokenizer(self) -> tokenizers.Tokenizer:
        tokenizer = tokenizers.Tokenizer.from_buffer(self.read(TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a chat is text
        return tokenizer

    def _damaged(self, name: str) -> UserError:
        return UserError(
            f"The sentence encoder in {self.folder} is damaged ({name} is missing or changed): "
            "run `eed-assist models download`, or install the pack again."
        )


def home_encoder(home: Home) -> Encoder | None:
    """The encoder that the current model adapted to the team's chats, or else the pretrained one.

    It is cheap to call, and gives the same object for as long as the encoder stays the same.
    """
    model = current_folder(home.models)
    return (adapted_encoder(model) if model else None) or pretrained_encoder(home)


def adapted_encoder(bundle_folder: Path) -> Encoder | None:
    return _opened(bundle_folder) if (bundle_folder / MANIFEST).exists() else None


def pretrained_encoder(home: Home) -> Encoder | None:
    """The home's own, from a pack or a folder, or else the downloaded one that suits it best."""
    if own := current_folder(home.encoders):
        return _opened(own)
    english, multilingual = shared_encoder("english"), shared_encoder("multilingual")
    if english and multilingual and suited_name(home) == "multilingual":
        return multilingual
    return english or multilingual


def shared_encoder(name: str) -> Encoder | None:
    folder = current_folder(shared_encoders() / name)
    return _opened(folder) if folder else None


def suited_name(home: Home) -> str:
    """The encoder that the languages of a home's history and articles call for."""
    history = english_in_history(home)
    english = min(1 if history is None else history, english_in_articles(home))
    return "english" if english >= ENGLISH_SHARE else "multilingual"


def english_in_history(home: Home) -> float | None:
    """The share of the chats that are in English, or None if there are no chats."""
    if folder := current_folder(home.indexes):
        # An index that cannot be read is about to be rebuilt.
        with suppress(sqlite3.Error, ValueError), closing(schema.open_tables(folder)) as tables:
            stored = schema.read_meta(tables, "metadata")
            metadata = msgspec.json.decode(stored, type=schema.IndexMetadata)
            return metadata.english if metadata.chats else None
    return None


def english_in_articles(home: Home) -> float:
    if folder := current_folder(home.articles):
        with suppress(OSError, ValueError, KeyError):
            return float(msgspec.json.decode((folder / "metadata.json").read_bytes())["english"])
    return 1.0


_opened = lru_cache(maxsize=4)(Encoder)  # a folder never changes once it has its name
