"""What is learned about paragraphs. It lies in the index folder, and is erased along with it."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from eed_assist.retrieval.paragraphs.cutting import Side
from eed_assist.retrieval.vectors.encoder import Encoder

T = TypeVar("T")


class RecurringBlock(msgspec.Struct, frozen=True, array_like=True):
    text: str  # masked, in its commonest wording
    chats: int
    days: tuple[str, ...]  # of its latest uses, in order; "" where that is not known
    language: str
    side: Side | None  # None for an answer
    family: int = 0  # the row of the commonest among its near copies

    @property
    def time(self) -> str:
        return self.days[-1]


class Frame(msgspec.Struct, frozen=True, array_like=True):
    """A way to open or to close a reply."""

    side: Side
    blocks: tuple[tuple[str, int], ...]  # the white space before each, and its row
    follows: bool  # the agent had written in the thread before
    language: str
    uses: int
    own: int  # those by this agent, in the app


class PastQuestion(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A sentence of a past message, or an answer as its own example."""

    vector: bytes
    answers: tuple[
        int, ...
    ]  # a row for each time it was written; ASKS_NOTHING where it asked nothing
    text: str = ""
    chat: int | None = None
    position: int = 0  # of the reply


class ParagraphModel(msgspec.Struct, frozen=True):
    uses: tuple[int, ...] = ()  # a digest for each long reply that it was learned from
    blocks: tuple[RecurringBlock, ...] = ()
    frames: tuple[Frame, ...] = ()
    questions: tuple[PastQuestion, ...] = ()
    idf: bytes = b""  # of character n-grams, where there is no encoder


def model_file(index_folder: Path, encoder: Encoder | None) -> Path:
    return index_folder / f"paragraphs-{encoder.identity if encoder else 'words'}.msgpack"


def load_model(index_folder: Path, encoder: Encoder | None) -> ParagraphModel:
    return read(model_file(index_folder, encoder), ParagraphModel) or ParagraphModel()


def cache_file(index_folder: Path, encoder: Encoder) -> Path:
    """The vectors of all the sentences, by digest, so that none is embedded twice."""
    return index_folder / f"sentences-{encoder.identity}.msgpack"


def read(path: Path, kind: type[T]) -> T | None:
    """None if it is missing or damaged, and so has to be worked out again."""
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=kind)
    return None
