"""Learning from an index's long replies which blocks recur, and what calls for each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from eed_assist.chat import digest
from eed_assist.files import write_atomically
from eed_assist.language.clauses import MAX_CHARS, clauses
from eed_assist.language.questions import question
from eed_assist.language.terms import terms
from eed_assist.privacy.slots import PEOPLE, SLOT
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.paragraphs import schema, vectors
from eed_assist.retrieval.paragraphs.alignment import ASKS_NOTHING, UNCLEAR, Alignment
from eed_assist.retrieval.paragraphs.cutting import (
    FULL_CHARS,
    HABIT,
    LONG_CHARS,
    RECURS,
    ReplyBlock,
    Side,
    cut,
    families,
    sides,
)
from eed_assist.retrieval.paragraphs.schema import (
    Frame,
    ParagraphModel,
    PastQuestion,
    RecurringBlock,
)
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.encoder import Encoder

LATEST = 4000  # long replies, which bounds the time of learning and of a search
GROWTH = 1 / 200  # of them must be new before all is learned again
FEWEST = 3  # replies with an opening, a closing or several answers; with fewer, it is no habit
PER_ANSWER, IDLE_SENTENCES = 40, 3000  # the latest examples that are kept
SPELLING_WEIGHT = 0.5
# By how far a block's mean score must pass its share of all replies, to show that messages call
# for it. Above the first it is an answer wherever it stands; a short one below the second is none.
CALLED_FOR, UNCALLED_FOR = 0.2, 0.07
FEWEST_TERMS = 7  # in an answer
FRAMES, DAYS = 200, 50
BATCH = 128
OWN_NAMES = PEOPLE - {"person"}  # the slots of a text that holds for any customer

Embed = Callable[[Sequence[str]], dict[str, bytes]]


class Letter(NamedTuple):
    """A long reply, masked, and the sentences that it answered."""

    reply: int
    chat: int
    position: int
    time: str
    language: str
    follows: bool
    own: bool
    asked: list[str]
    blocks: list[ReplyBlock]


def update_paragraphs(
    index: Index, encoder: Encoder | None, report: Report = silent, threads: int | None = None
) -> None:
    """Learn again, if a long reply has gone or enough have come."""
    path, uses = schema.model_file(index.folder, encoder), index.long_replies(LONG_CHARS)
    digests = _digests(uses)
    if old := schema.read(path, ParagraphModel):
        new = len(set(digests[:LATEST]).difference(old.uses))
        if new <= GROWTH * len(old.uses) and set(digests).issuperset(old.uses):
            return
    letters = read_letters(index, uses[:LATEST])
    if encoder:
        model = learn(letters, lambda texts: _embedded(index, encoder, texts, report, threads))
    else:
        model = _learn_by_words(letters)
    model = msgspec.structs.replace(model, uses=tuple(digests[:LATEST]))
    write_atomically(path, msgspec.msgpack.encode(model))


def carry_over_model(index: Index, encoder: Encoder | None, new: Path) -> None:
    """Give a new folder the index's model, unless a reply that it was learned from has gone."""
    model = schema.read(schema.model_file(index.folder, encoder), ParagraphModel)
    if model and set(_digests(index.long_replies(LONG_CHARS))).issuperset(model.uses):
        write_atomically(schema.model_file(new, encoder), msgspec.msgpack.encode(model))


def _digests(uses: Iterable[tuple[int, int, int]]) -> list[int]:
    return [digest(str(use)) for use in uses]


def carry_over_sentences(
    index: Index, encoder: Encoder, old: Path, new: Path | None = None
) -> None:
    """Give an index, or a `new` copy of it, the old one's vectors for the sentences it holds."""
    path = schema.cache_file(new or index.folder, encoder)
    if not path.exists() and (known := schema.read(old / path.name, dict[int, bytes])):
        letters = read_letters(index, index.long_replies(LONG_CHARS)[:LATEST])
        texts = (text for one in letters for text in (*one.asked, *(b.text for b in one.blocks)))
        kept = {key: known[key] for key in map(digest, texts) if key in known}
        write_atomically(path, msgspec.msgpack.encode(kept))


def read_letters(index: Index, uses: Sequence[tuple[int, int, int]]) -> list[Letter]:
    replies = {reply.id: reply for reply in index.replies([reply for reply, _, _ in uses])}
    found, texts = [], []
    for reply, key, position in uses:
        chat = index.chat(key)
        if chat and position < len(chat.turns) and reply in replies:  # else it changed meanwhile
            before, turn = chat.turns[:position], chat.turns[position]
            asked = dict.fromkeys(one.text for one in clauses(question(before, MAX_CHARS)))
            follows = any(earlier.role == "agent" for earlier in before)
            facts = (chat.time or "")[:10], replies[reply].language, follows, bool(turn.outcome)
            found.append(Letter(reply, key, position, *facts, list(asked), []))
            texts.append(turn.text)
    return [one._replace(blocks=blocks) for one, blocks in zip(found, cut(texts), strict=True)]


def recurring(letters: Sequence[Letter]) -> dict[str, list[tuple[Letter, str]]]:
    """By key, the uses of each block that recurs. Nothing, if replies are not made of blocks."""
    users: dict[str, list[tuple[Letter, str]]] = defaultdict(list)
    for letter in letters:
        for block in letter.blocks:
            users[block.key].append((letter, block.text))
    users = {key: uses for key, uses in users.items() if len({u.chat for u, _ in uses}) >= RECURS}
    composed = (one for one in letters if len(one.blocks) > 1)
    habit = sum(any(block.key in users for block in one.blocks) for one in composed) >= FEWEST
    return users if habit else {}


def learn(letters: Sequence[Letter], embed: Embed) -> ParagraphModel:
    if not (users := recurring(letters)):
        return ParagraphModel()
    side: dict[str, Side | None] = dict(sides([letter.blocks for letter in letters]))
    for key, head in families({key: len(uses) for key, uses in users.items()}).items():
        if len(key) <= len(head):  # a part or a near copy is too rare to be judged by itself
            side[key] = side.get(head)
    blocks = {key: _recurring(uses, side.get(key)) for key, uses in users.items()}
    possible = {k: b.text for k, b in blocks.items() if len(terms(b.text)) >= FEWEST_TERMS}
    asking = [one for one in letters if one.asked and any(b.key in possible for b in one.blocks)]
    known = embed([*possible.values(), *(text for letter in asking for text in letter.asked)])
    answers = {}
    for key, lift in _lifts(asking, possible, known).items():
        text, chats = blocks[key].text, blocks[key].chats
        if len(text) >= FULL_CHARS / 2 and lift >= CALLED_FOR:
            blocks[key] = msgspec.structs.replace(blocks[key], side=None)
        filler = len(text) < FULL_CHARS / 2 and chats >= HABIT and lift < UNCALLED_FOR
        if not blocks[key].side and not filler:
            answers[key] = text
    rows = {key: row for row, key in enumerate(blocks)}
    heads = families({key: blocks[key].chats for key in answers})
    return ParagraphModel(
        blocks=tuple(
            msgspec.structs.replace(block, family=rows[heads.get(key, key)])
            for key, block in blocks.items()
        ),
        frames=_frames(letters, blocks, rows),
        questions=tuple(_questions(asking, answers, rows, known)) if answers else (),
    )


def _learn_by_words(letters: Sequence[Letter]) -> ParagraphModel:
    idf = char_ngrams.inverse_frequencies({text for letter in letters for text in letter.asked})
    model = learn(letters, lambda texts: {text: vectors.by_words(text, idf) for text in set(texts)})
    return msgspec.structs.replace(model, idf=idf.tobytes()) if model.questions else model


def _embedded(
    index: Index, encoder: Encoder, texts: Sequence[str], report: Report, threads: int | None
) -> dict[str, bytes]:
    path, keys = schema.cache_file(index.folder, encoder), {text: digest(text) for text in texts}
    cached = schema.read(path, dict[int, bytes]) or {}
    known = {key: cached[key] for key in keys.values() if key in cached}
    missing = [text for text, key in keys.items() if key not in known]
    try:
        for done in range(0, len(missing), BATCH):
            report("Learning paragraphs", done, len(missing))
            batch = missing[done : done + BATCH]
            for text, vector in zip(batch, encoder.embed(batch, threads), strict=True):
                known[keys[text]] = embeddings.packed(text, vector)
    finally:  # if it is stopped, the next time goes on from here
        if known.keys() != cached.keys():
            write_atomically(path, msgspec.msgpack.encode(known))
    return {text: known[key] for text, key in keys.items()}


def _recurring(uses: Sequence[tuple[Letter, str]], side: Side | None) -> RecurringBlock:
    languages = {letter.language for letter, _ in uses} - {""}
    return RecurringBlock(
        Counter(text for _, text in uses).most_common(1)[0][0],
        len({letter.chat for letter, _ in uses}),
        tuple(sorted({letter.chat: letter.time for letter, _ in uses}.values())[-DAYS:]),
        languages.pop() if len(languages) == 1 else "",
        side,
    )


def _aligned(
    letters: Sequence[Letter], answers: dict[str, str], known: dict[str, bytes]
) -> tuple[Alignment, list[list[int]]]:
    def matrix(texts: Iterable[str]) -> np.ndarray:
        return vectors.joint([known[text] for text in texts], SPELLING_WEIGHT)

    rows = {key: row for row, key in enumerate(answers)}
    given = [sorted({rows[b.key] for b in one.blocks if b.key in rows}) for one in letters]
    others = [
        sum(len(block.text) >= FULL_CHARS and block.text not in known for block in letter.blocks)
        for letter in letters
    ]
    messages = [matrix(letter.asked) for letter in letters]
    return Alignment(messages, given, others, matrix(answers.values())), given


def _lifts(
    letters: Sequence[Letter], blocks: dict[str, str], known: dict[str, bytes]
) -> dict[str, float]:
    """How far some sentence of the message tells each block to be coming, unlike a signature."""
    if not letters:
        return {}
    alignment, given = _aligned(letters, blocks, known)
    scores: dict[int, list[float]] = defaultdict(list)
    for place, rows in enumerate(given):
        for row, score in zip(rows, alignment.scores(place).max(0).tolist(), strict=False):
            scores[row].append(score)
    return {
        key: float(np.mean(scores[row])) - len(scores[row]) / len(letters)
        for row, key in enumerate(blocks)
        if scores[row]
    }


def _questions(
    letters: Sequence[Letter],
    answers: dict[str, str],
    rows: dict[str, int],
    known: dict[str, bytes],
) -> Iterator[PastQuestion]:
    alignment, _ = _aligned(letters, answers, known)
    row_of = {at: rows[key] for at, key in enumerate(answers)} | {ASKS_NOTHING: ASKS_NOTHING}
    found: dict[str, list[tuple[int, Letter]]] = defaultdict(list)
    for place, letter in enumerate(letters):
        for text, label in zip(letter.asked, alignment.labels(place), strict=True):
            if label != UNCLEAR:
                found[text].append((row_of[label], letter))
    kept: Counter[int] = Counter()
    for text, uses in found.items():
        labels = [label for label, _ in uses]
        usual = Counter(labels).most_common(1)[0][0]
        kept[usual] += 1
        if kept[usual] <= (IDLE_SENTENCES if usual == ASKS_NOTHING else PER_ANSWER):
            letter = uses[labels.index(usual)][1]
            yield PastQuestion(known[text], tuple(labels[:20]), text, letter.chat, letter.position)
    for key, text in answers.items():
        yield PastQuestion(known[text], (rows[key],))


def _frames(
    letters: Sequence[Letter], blocks: dict[str, RecurringBlock], rows: dict[str, int]
) -> tuple[Frame, ...]:
    """The courtesies around the answers, but for those that speak of one customer's case."""
    uses: Counter[tuple[Side, tuple[tuple[str, int], ...], bool, str]] = Counter()
    own = uses.copy()
    ways: tuple[tuple[Side, int], ...] = ("opening", 1), ("closing", -1)
    for letter in letters:
        recurring = [block for block in letter.blocks if block.key in blocks]
        for side, step in ways:
            edge = takewhile(lambda block: blocks[block.key].side, recurring[::step])
            parts: list[tuple[str, int]] = []
            gap = ""
            for block in [block for block in edge if blocks[block.key].side == side][::step]:
                gap = max(gap, block.gap, key=lambda space: space.count("\n")) or block.gap
                if OWN_NAMES.issuperset(SLOT.findall(block.text)):
                    parts.append((gap * bool(parts), rows[block.key]))
                    gap = ""
            frame = side, tuple(parts), letter.follows, letter.language
            uses[frame] += 1
            own[frame] += letter.own
    ranked = sorted(uses, key=lambda frame: (-own[frame], -uses[frame]))[:FRAMES]
    return tuple(Frame(*frame, uses[frame], own[frame]) for frame in ranked)
