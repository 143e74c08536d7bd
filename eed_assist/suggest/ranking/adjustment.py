"""Adjusting a few of the ranker's coefficients to one team, by replaying its own replies.

Each reply is judged without its chat. Those that agents accepted or edited in the app are among
them, so the ranker also learns how far this team takes what it is offered.
"""

import random
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from eed_assist.chat import MAX_REPLY_CHARS, Turn
from eed_assist.files import current_folder, write_atomically
from eed_assist.language.likeness import likeness
from eed_assist.language.message import read_message
from eed_assist.privacy.masker import Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval import schema
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.retrieval.vectors.sync import index_encoder
from eed_assist.settings import Home
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.ranking.model import Coefficients, Examples, fit, logits, shipped
from eed_assist.suggest.ranking.ranked import RankedPool
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.sources.evidence import gather
from eed_assist.text import USABLE, folded

# How readily a team repeats itself, and how far its likely replies tell which comes next.
ADJUSTED = "routine", "routine_support", "routine_vote"
PENALTY = 10.0  # on the square of each change; about 100 replies must agree for a change of 1
SAMPLED_CHATS, REPLAYED = 400, 200
FEWEST_PAIRS = 200  # a shorter history keeps the shipped coefficients


def team_coefficients(index_folder: Path, encoder: Encoder) -> Coefficients:
    coefficients = dict(shipped(encoder is not SPELLING))
    coefficients["answer"] -= encoder.overconfidence
    with suppress(OSError, msgspec.DecodeError):
        data = _file(index_folder, encoder).read_bytes()
        for name, change in msgspec.json.decode(data, type=dict[str, float]).items():
            coefficients[name] += change
    return coefficients


def is_adjusted(index_folder: Path, encoder: Encoder) -> bool:
    return _file(index_folder, encoder).exists()


def adjust_to_team(home: Home, report: Report = silent) -> None:
    """Do so once for each build of the home's index, when it has been embedded."""
    # If a rebuild takes the folder away meanwhile, the next start adjusts to the new one.
    with suppress(*DAMAGE):
        if folder := current_folder(home.indexes):
            with closing(Index(folder)) as index:
                adjust(index, index_encoder(home, index), report)


def adjust(index: Index, encoder: Encoder, report: Report = silent) -> None:
    if is_adjusted(index.folder, encoder):
        return
    with closing(VectorIndex(index.folder, encoder)) as vectors:
        if vectors.seq >= 0:
            changes = _changes(index, vectors, report) if index.pairs >= FEWEST_PAIRS else {}
            write_atomically(_file(index.folder, encoder), msgspec.json.encode(changes))


def _changes(index: Index, vectors: VectorIndex, report: Report) -> dict[str, float]:
    coefficients = shipped(vectors.encoder is not SPELLING)
    inputs, offsets, labels = [], [], []
    replays = _replays(ReplyCatalog(PairSearch(index, vectors), Rulebook()), coefficients)
    for ranked, reply in counted(replays, "Adjusting to your replies", REPLAYED, report):
        usable = likeness([folded(reply)], ranked.features.texts)[0] >= USABLE
        features = ranked.features.of_routine()
        inputs.append(np.column_stack([features[name] for name in ADJUSTED]))
        offsets.append(logits(coefficients, features))
        labels.append(usable[ranked.features.routine])
    if not (right := np.concatenate(labels)).size:
        return {}
    ones = np.ones(len(right), np.int64)
    examples = Examples(np.vstack(inputs), np.concatenate(offsets), right, ones, ~right, ones * 1.0)
    fitted = fit(examples, PENALTY)
    return dict(zip(ADJUSTED, fitted.tolist(), strict=True))


def _replays(catalog: ReplyCatalog, coefficients: Coefficients) -> Iterator[tuple[RankedPool, str]]:
    """For a sample of past replies, the pool that there would have been, and what was sent."""
    index = catalog.index
    masker = Masker(index.lexicon)
    replies: list[tuple[int, tuple[Turn, ...], Turn]] = [
        (key, chat.turns[:position], turn)
        for key, chat in islice(index.chats(), SAMPLED_CHATS)  # keys are hashes, so this is fair
        for position, turn in enumerate(chat.turns)
        if position and turn.role == "agent" and len(turn.text) <= MAX_REPLY_CHARS
    ]
    for key, turns, reply in random.Random(0).sample(replies, min(REPLAYED, len(replies))):
        masked = masker.read(())
        masked.turns = turns
        context = SuggestionContext(
            turns, masked, read_message(turns, turns), catalog, held_out=key
        )
        yield RankedPool(gather(context), coefficients), catalog.letter(reply.text).body


def _file(index_folder: Path, encoder: Encoder) -> Path:
    return index_folder / schema.ADJUSTMENT.format(encoder.identity)
