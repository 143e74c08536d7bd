"""Print the paper's comparison for docs/quality.md: five generators, retrieval and a constant.

    eed-assist models download
    python benchmarks/comparison.py CORPORA WORK [--steps 600] [--corpus NAME] [--system NAME]

CORPORA holds NAME.train.jsonl.gz and NAME.dev.jsonl.gz. WORK keeps each corpus's home and each
system's replies, so a stopped run goes on where it was. Delete it when the models change.

Every generator takes the same steps on the same batches, and is judged by what beam search
writes, before any guard or ranker. The paper's word lists may not be copied, so word_lists/ holds
shorter, model-written ones. The word vectors are the sentence encoder's, for each word alone.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec
from timing import read_chats

from eed_assist import Assistant, Turn
from eed_assist.chat import Pair, pairs
from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.paper import PaperMetrics
from eed_assist.evaluation.references import VectorsFile, WordList, words
from eed_assist.evaluation.results import Figure
from eed_assist.generation.generator import Generator
from eed_assist.ingest import ingest
from eed_assist.language.likeness import similarities
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.sync import open_index
from eed_assist.retrieval.vectors.encoder import pretrained_encoder
from eed_assist.settings import Home
from eed_assist.text import USABLE, folded
from trainer.devices import device_context
from trainer.models.presets import PRESETS
from trainer.plan import TrainOptions, make_plan, usable_chats
from trainer.session import TrainingSession

CORPORA = "ubuntu_irc", "abcd"
SYSTEMS = {
    "constant": "Constant",
    "tf-idf": "tf-idf",
    "lstm": "LSTM",
    "hred": "HRED",
    "vhred": "VHRED",
    "paper": "EED",
    "default": "Default",
}
COLUMNS = {
    "usable@3": "`usable@3`",
    "activity_f1": "Activity F1",
    "entity_f1": "Entity F1",
    "tense": "Tense",
    "cmd": "Cmd",
    "emb_average": "Average",
    "emb_greedy": "Greedy",
    "emb_extrema": "Extrema",
    "distinct-1": "distinct-1",
    "distinct-2": "distinct-2",
    "distinct-3": "distinct-3",
}
WORD_LISTS = Path(__file__).with_name("word_lists")
TESTED_REPLIES, OFFERED = 1500, 3
Row = dict[str, Figure | int]
Replier = Callable[[tuple[Turn, ...]], Iterable[str]]  # a chat's masked replies, best first


def trained(home: Home, index: Index, name: str, steps: int) -> Generator:
    preset = msgspec.structs.replace(PRESETS[name], batch_turns=PRESETS["paper"].batch_turns)
    options, start = TrainOptions(steps=steps, fresh=True), time.process_time()
    plan = make_plan(home, index, options, preset, usable_chats(index), frozenset())
    with (
        device_context() as hardware,
        closing(TrainingSession(home, index, plan, hardware)) as session,
    ):
        session.fit(0, lambda: False)
    bundle = session.export(home.path / f"{name}-{steps}-{time.time_ns()}")
    manifest, seconds = bundle.manifest, time.process_time() - start
    print(
        f"{home.path.name}, {name}: {manifest.weights / 1e6:.1f}M weights, {manifest.steps} steps "
        f"of {len(session.batches)} an epoch, loss {manifest.validation_loss:.2f}, {seconds:.0f} s",
        flush=True,
    )
    model = Generator(bundle)
    model.influence = 1
    return model


def replier(home: Home, index: Index, masker: Masker, name: str, steps: int) -> Replier:
    def constant(context: tuple[Turn, ...]) -> Iterator[str]:
        return (reply.text for reply in commonest if not SLOT.search(reply.text))

    def retrieved(context: tuple[Turn, ...]) -> Iterator[str]:
        found = index.similar(masker.read(context).turns, 10 * OFFERED, "paper").replies
        return (reply.text for one in found for reply in index.replies([one]))

    def decoded(context: tuple[Turn, ...]) -> list[str]:
        """The paper's one reply is the first. The others follow by their likelihood."""
        found = assistant.pipeline(context, "model").evidence.decoded
        return [one.text for one in (*found[:1], *sorted(found[1:], key=lambda one: -one.share))]

    if name not in PRESETS:
        commonest = list(index.commonest(1000))
        return constant if name == "constant" else retrieved
    model = trained(home, index, name, steps)
    assistant = Assistant.of(index, model, encoder=pretrained_encoder(home))
    return decoded


def different(texts: Iterable[str]) -> Iterator[str]:
    """As in the app, a reply that is nearly the same as an earlier one takes no place."""
    earlier: list[str] = []
    for text in texts:
        if not similarities([folded(text)], earlier, USABLE).any():
            earlier.append(folded(text))
            yield text


def offers(home: Home, name: str, steps: int, cases: list[Pair]) -> list[list[str]]:
    """A system's three replies to each case, with their slots filled."""
    if not (cache := home.path / f"{name}-{steps}.json").exists():
        with closing(open_index(home)) as index:
            masker = Masker(index.lexicon)
            reply = replier(home, index, masker, name, steps)
            filled = (map(masker.read(c.context).fill, reply(tuple(c.context))) for c in cases)
            found = [list(islice(different(texts), OFFERED)) for texts in filled]
        cache.write_bytes(msgspec.json.encode(found))
    return msgspec.json.decode(cache.read_bytes())


def word_vectors(home: Home, texts: Iterable[str]) -> VectorsFile:
    """Their mean is taken out, since an encoder puts all single words near each other."""
    vocabulary = sorted({word for text in texts for word in words(text)})
    vectors = pretrained_encoder(home).embed(vocabulary)
    rows = zip(vocabulary, (vectors - vectors.mean(0)).round(4).astype(str), strict=True)
    lines = (" ".join([word, *vector]) for word, vector in rows)
    (path := home.path / "vectors.txt").write_text("\n".join(lines), encoding="utf-8")
    return VectorsFile(path)


def measure(corpora: Path, home: Home, names: list[str], steps: int) -> dict[str, Row]:
    def word_list(name: str) -> WordList | None:
        return next(map(WordList, WORD_LISTS.glob(f"{name}.txt")), None)

    corpus = home.path.name
    ingest(home, read_chats(corpora / f"{corpus}.train.jsonl.gz"))
    held_out = enumerate(read_chats(corpora / f"{corpus}.dev.jsonl.gz"))
    every = [(number, pair) for number, chat in held_out for pair in pairs(chat.turns)]
    sample = random.Random(0).sample(every, min(TESTED_REPLIES, len(every)))
    chats, cases = [chat for chat, _ in sample], [pair for _, pair in sample]
    replies = [case.reply.text for case in cases]
    offered = [offers(home, name, steps, cases) for name in names]
    firsts = [[next(iter(texts), "") for texts in system] for system in offered]
    metrics = PaperMetrics(
        activities=word_list("activities"),
        entities=word_list(f"{corpus}.entities"),
        tenses=word_list("tenses"),
        commands=word_list(f"{corpus}.commands"),
        vectors=word_vectors(home, (text for texts in (replies, *firsts) for text in texts)),
    )
    rows = metrics.measure(chats, replies, firsts)
    for row, system in zip(rows, offered, strict=True):
        usable = [
            similarities([folded(reply)], list(map(folded, texts)), USABLE).any()
            for reply, texts in zip(replies, system, strict=True)
        ]
        row["usable@3"] = ratio(chats, usable)
    return dict(zip(names, rows, strict=True))


def cell(figure: Figure | int | None) -> str:
    """A percentage, with half the width of its 95% interval."""
    if not isinstance(figure, Figure):
        return "" if figure is None else f"{figure:,}"
    spread = "" if figure.low is None else f" ±{50 * (figure.high - figure.low):.1f}"
    return f"{100 * figure.value:.1f}{spread}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--corpus", choices=CORPORA, action="append")
    parser.add_argument("--system", choices=SYSTEMS, action="append")
    options = parser.parse_args()
    table = [["Corpus", "System", *COLUMNS.values()], ["---"] * (2 + len(COLUMNS))]
    for corpus in options.corpus or CORPORA:
        home, names = Home(options.work / corpus), options.system or list(SYSTEMS)
        for name, row in measure(options.corpora, home, names, options.steps).items():
            table.append([f"`{corpus}`", SYSTEMS[name], *(cell(row.get(c)) for c in COLUMNS)])
    print("\n".join(f"| {' | '.join(cells)} |" for cells in table))


if __name__ == "__main__":
    main()
