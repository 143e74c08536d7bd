"""Deciding what a run trains on, and whether it starts afresh or from the last model."""

from collections.abc import Set
from contextlib import suppress
from itertools import islice

import msgspec

from eed_assist.chat import digest, pairs
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle, bundles
from eed_assist.generation.tokenizer import Tokenizer, with_record_turns
from eed_assist.retrieval.index import Index
from eed_assist.settings import Home
from trainer.checkpoints import weights_file
from trainer.models.presets import Preset

FEWEST_CHATS = 20
VALIDATION_SHARE, MOST_VALIDATION = 0.03, 100  # of the chats, and the most chats
TOKENIZER_CHATS = 10_000  # that the vocabulary is learned from; more would not change it


class TrainOptions(msgspec.Struct, frozen=True):
    preset: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    fresh: bool = False


class Plan(msgspec.Struct, frozen=True):
    options: TrainOptions
    preset: Preset
    tokenizer: str
    training: list[int]  # chat keys
    validation: list[int]
    parent: str | None = None  # the name of the model that this run continues from
    new: list[int] = []  # those of the training chats that the parent never saw


def usable_chats(index: Index) -> frozenset[int]:
    keys = frozenset(
        key for key, chat in index.chats() if any(pair.reply.text for pair in pairs(chat.turns))
    )
    if len(keys) < FEWEST_CHATS:
        raise UserError(
            f"Training needs {FEWEST_CHATS} chats with a reply and there are {len(keys)}: import "
            "more. Suggestions from history work without a model."
        )
    return keys


def make_plan(
    home: Home, index: Index, options: TrainOptions, preset: Preset, chats: Set[int], held: Set[int]
) -> Plan:
    parent = None if options.fresh else _parent(home, preset, chats, held)
    if parent is None:
        training, validation = _split(chats - held, VALIDATION_SHARE)
        wanted = set(training)
        sample = islice((chat for key, chat in index.chats() if key in wanted), TOKENIZER_CHATS)
        texts = (turn.text[:2000] for chat in sample for _, turn in with_record_turns(chat.turns))
        tokenizer = Tokenizer.learn(texts, preset.vocabulary).dumps()
        return Plan(options, preset, tokenizer, training, validation)
    new, checked = _split(chats - held - parent.seen(), 0.1)
    return Plan(
        options,
        preset,
        parent.read("tokenizer.json").decode(),
        sorted({*new, *parent.keys("training")}),
        sorted({*checked, *parent.keys("validation")}),
        parent.name,
        new,
    )


def _parent(home: Home, preset: Preset, chats: Set[int], held: Set[int]) -> Bundle | None:
    """The model to continue from: the current one, else the newest, if it may be continued."""
    current = current_folder(home.models)
    newest_first = sorted(bundles(home), key=lambda bundle: bundle.folder == current)[::-1]
    for bundle in newest_first:
        if bundle.manifest.preset == preset.name and weights_file(home, bundle.name).exists():
            with suppress(UserError):
                seen = bundle.seen()
                # What it learned from an erased chat must not live on, and a history that has
                # doubled deserves a vocabulary of its own.
                if seen <= chats and 0 < len(chats - held - seen) < len(seen):
                    return bundle
            break
    return None


def _split(keys: Set[int], share: float) -> tuple[list[int], list[int]]:
    shuffled = sorted(keys, key=lambda key: digest("validation", str(key)))
    count = min(max(round(share * len(keys)), 10), MOST_VALIDATION, len(keys) // 5)
    return sorted(shuffled[count:]), sorted(shuffled[:count])
