"""Stage 1, mask: the chat that a reply is wanted for, and what there is to answer it from."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from eed_assist.chat import Turn
from eed_assist.generation.generator import Generator
from eed_assist.privacy.masker import MaskedChat
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.paragraphs.library import CurrentLibrary


@dataclass(frozen=True)
class SuggestionContext:
    turns: Sequence[Turn]  # as written
    masked: MaskedChat
    catalog: ReplyCatalog
    search: PairSearch
    paragraphs: CurrentLibrary
    generator: Generator | None = None
    without: Set[int] = frozenset()  # ids of replies that the agent has ruled out
    one_paragraph: bool = False  # of a longer reply is all that is wanted
    sign_off: str = ""  # the agent's own
