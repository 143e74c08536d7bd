"""Fit the ranker's coefficients, with the sentence encoder and without it.

    eed-assist models download
    python exports/fit_ranker.py CORPORA WORK [--model FOLDER] [--without SET...]

CORPORA holds the public sets that docs/quality.md names, and the invented teams are in
benchmarks/teams. WORK keeps each set's home and features, so delete it when the features change.
`--model` is the `models` folder of a home that was trained on `abcd`, for the decoded replies.
"""

import argparse
import os
import pickle
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import ranker_data as data

from eed_assist import Assistant
from eed_assist.settings import Home
from eed_assist.suggest.ranking import model

TEAMS = Path(__file__).parents[1] / "benchmarks" / "teams"
COEFFICIENTS = Path(model.__file__).with_name("coefficients.toml")
PENALTY = 0.5
MAIL_WEIGHT = 3.5  # the requests that a team's mail counts for, as it is nearest to real use
# The labelled sets have no agent's own replies, no accepts, and hardly an answer that was just
# sent or is ruled out. So these are set by hand, in log odds, and the rest are fitted around them.
GIVEN = {"own": 1.5, "accepts": 0.7, "echoes": -0.3, "differs": -3.0, "repeated": -3.0}
# These were fitted on the two teams that have records. The first was then lowered by 1.2, since
# a customer who speaks of their order and asks something else was too often told its state as sure.
GIVEN |= {"quotes_record": -4.5, "rare_state": 4.2, "record_vote": 3.3}
# A seventh of `banking`'s questions have no answer, but a third or more of a small team's mail.
FEW_UNANSWERED = 4
# Every question of `manuals` has an answer, so it must not teach how likely it is that one has.
ALWAYS_ANSWERED = "manuals"


class LabelledSet(NamedTuple):
    chats: Path | None
    articles: Path | None
    requests: list[data.Request]
    weight: float  # the number of requests that it counts for
    unanswered_weight: float = 1  # of a question that nothing answers, beside 1 for the others
    records: Path | None = None


class Group(NamedTuple):
    features: model.Features
    right: np.ndarray
    none_right: bool = False
    weight: float = 1.0


def labelled_sets(corpora: Path) -> dict[str, LabelledSet]:
    def questions(name: str, source: str, weight: int, unanswered: float = 1) -> LabelledSet:
        found = list(map(data.question, data.read(corpora / f"{name}.questions.jsonl.gz")))
        path = corpora / f"{name}.{source}.jsonl.gz"
        paths = (path, None) if source == "train" else (None, path)
        return LabelledSet(*paths, found, weight, unanswered)

    def chats(name: str, count: int, weight: int) -> LabelledSet:
        found = data.chat_replies(data.read(corpora / f"{name}.dev.jsonl.gz"), count)
        return LabelledSet(corpora / f"{name}.train.jsonl.gz", None, found, weight)

    def team(folder: Path) -> LabelledSet:
        records = next(folder.glob("records.csv"), None)
        mails = [data.team_mail(one, bool(records)) for one in data.read(folder / "shift.jsonl")]
        paths = folder / "train.jsonl", folder / "articles.jsonl"
        return LabelledSet(*paths, mails, MAIL_WEIGHT * len(mails), records=records)

    return {folder.name: team(folder) for folder in sorted(TEAMS.glob("*/"))} | {
        "banking": questions("banking", "train", 400, FEW_UNANSWERED),
        "banking_varied": questions("banking_varied", "train", 900),
        "banking_articles": questions("banking", "articles", 500),
        "wix": questions("wix", "articles", 350),
        "manuals": questions("manuals", "articles", 250),
        "letters": questions("letters", "train", 300),
        "abcd": chats("abcd", 700, 400),
        "star_records": chats("star_records", 500, 100),
        "sgd_records": chats("sgd_records", 500, 100),
        "abcd_model": chats("abcd", 700, 400),
    }


def groups_of(assistant: Assistant, request: data.Request) -> Iterator[Group]:
    pipeline = assistant.pipeline(request.turns, one_offs=request.one_offs, record=request.record)
    ranked = pipeline.ranked
    subjects = np.array([request.subject_of(one) for one in ranked.pool], int)
    rows = np.array(ranked.features.routine, int)
    offered = np.array([bool(ranked[row].text) for row in rows], bool)
    routine = {name: column[offered] for name, column in ranked.features.of_routine().items()}
    yield Group(routine, subjects[rows[offered]] > 0)
    subjects, tables = subjects[ranked.features.answers.rows], list(ranked.features.of_answers())
    # Which section asked for an answer is not labelled. The one that is nearest to it must choose
    # it, and the other sections may choose it or none.
    nearest = {
        max(range(1, len(tables)), key=lambda n: tables[n]["cosine"][subjects == subject].max())
        for subject in set(subjects.tolist()) - {0}
        if tables[1:]
    }
    for place, features in enumerate(tables):
        none_right = not subjects.any() or (place > 0 and place not in nearest)
        yield Group(
            features, subjects > 0, none_right, min(2 / (len(tables) - 1), 1) if place else 1
        )


def read_set(labelled: LabelledSet, folder: Path, models: Path | None) -> list[Group]:
    if not (cache := folder.with_suffix(".pickle")).exists():
        if not folder.exists():
            data.load(Home(folder), labelled.chats, labelled.articles, labelled.records)
        home = Home(shutil.copytree(folder, folder.with_suffix(".replay"), dirs_exist_ok=True))
        if models:
            shutil.copytree(models, home.models)
        with Assistant(home) as assistant:
            requests = data.asked(assistant, home, labelled.requests)
            found = [tuple(group) for one in requests for group in groups_of(assistant, one)]
        shutil.rmtree(home.path)
        cache.write_bytes(pickle.dumps(found))
    share = labelled.weight / len(labelled.requests)
    found = [Group(*one) for one in pickle.loads(cache.read_bytes())]
    more = (labelled.unanswered_weight if one.none_right else 1 for one in found)
    return [one._replace(weight=one.weight * share * x) for one, x in zip(found, more, strict=True)]


def fitted(sets: dict[str, list[Group]]) -> dict[str, float]:
    every = {name: 0 for groups in sets.values() for group in groups for name in group.features}
    names, parts = [*(name for name in every if name not in GIVEN), ALWAYS_ANSWERED], []
    for set_name, groups in sets.items():
        for features, right, none_right, weight in (group for group in groups if len(group.right)):
            zeros, alone = np.zeros(len(right)), "routine" in features
            columns = features | {ALWAYS_ANSWERED: zeros + (set_name == ALWAYS_ANSWERED)}
            sizes = np.ones(len(right), int) if alone else np.array([len(right)])
            parts.append(
                model.Examples(
                    np.column_stack([columns.get(name, zeros) for name in names]),
                    sum(value * columns.get(name, zeros) for name, value in GIVEN.items()),
                    right,
                    sizes,
                    ~right if alone else np.array([none_right]),
                    np.full(len(sizes), weight),
                )
            )
    found = model.fit(model.Examples(*map(np.concatenate, zip(*parts, strict=True))), PENALTY)
    return dict(zip(names[:-1], found[:-1].round(2).tolist(), strict=True)) | GIVEN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--kinds", nargs="+", default=["meaning", "spelling"])
    parser.add_argument("--without", nargs="+", default=[], help="sets to leave out, as a test")
    options = parser.parse_args()
    sets, tables = labelled_sets(options.corpora), msgspec.toml.decode(COEFFICIENTS.read_bytes())
    for kind in options.kinds:
        if kind == "spelling":
            os.environ["EED_ASSIST_ENCODERS"] = str(options.work / "no-encoder")
        (options.work / kind).mkdir(parents=True, exist_ok=True)
        groups = {
            name: read_set(
                one, options.work / kind / name, options.model if name == "abcd_model" else None
            )
            for name, one in sets.items()
            if name not in options.without and (options.model or name != "abcd_model")
        }
        tables[kind] = fitted(groups)
    heading = b"# Written by exports/fit_ranker.py. docs/ranking.md explains the features.\n\n"
    COEFFICIENTS.write_bytes(heading + msgspec.toml.encode(tables))


if __name__ == "__main__":
    main()
