"""A whole evaluation of a home."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from eed_assist.errors import UserError
from eed_assist.evaluation import figures
from eed_assist.evaluation.gaps import home_gaps
from eed_assist.evaluation.given import given_chats
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.name_leaks import people_named
from eed_assist.evaluation.paper import PaperMetrics
from eed_assist.evaluation.paragraphs import ParagraphFigures
from eed_assist.evaluation.replay import build_systems, replay
from eed_assist.evaluation.results import Evaluation, Figure, SystemRow
from eed_assist.evaluation.split import held_out
from eed_assist.evaluation.weaknesses import ErrorAnalysis
from eed_assist.generation.bundle import Bundle, bundles, current_bundle
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.database import connect
from eed_assist.suggest.assistant import NO_CHATS

NAME_CHATS = 2000  # read for the names that a suggestion might wrongly use


def evaluate(
    home: Home,
    *,
    replies: int,
    typed: int,
    file: Path | None = None,
    models: Sequence[str] = (),
    paper: PaperMetrics | None = None,
    report: Report = silent,
) -> Evaluation:
    """Compare the baselines, the named models (or else all) and the assistant as shipped.

    They are tested on the chats of a `file`, or else on some that are held out of the history.
    """
    compared, current, notes = _models(home, models)
    if file:
        testing = given_chats(home, file, replies, notes, report)
    else:
        held = _test_chats(home, compared, report)
        testing = holdout(home, held, replies=replies, relearn=True, report=report)
    with testing as bench:
        if not (cases := bench.cases):
            raise UserError(
                "The held-out chats were erased meanwhile: run `eed-assist eval` again."
            )
        *others, shipped = systems = build_systems(bench, compared, current)
        replay(systems, cases, typed, report)
        paragraphs = ParagraphFigures.of_history(bench.index)
        analysis = ErrorAnalysis(shipped, cases, bench.masker)
        worst_words, history_chats = (
            analysis.worst_words(bench.index),
            bench.index.metadata.chats,
        )

    with closing(connect(home)) as db:
        total = min(NAME_CHATS, history.count(db))
        records = counted(islice(history.records(db), total), "Checking names", total, report)
        names = people_named(record.chat for record in records)
    chats = [case.key for case in cases]
    papers: list[dict[str, Figure | int]] = [{} for _ in systems]
    if paper:
        report("Working out the paper's metrics", 0, None)
        papers = paper.measure(chats, [case.reply for case in cases], [s.firsts for s in systems])
        if paper.vectors and "emb_average" not in papers[0]:
            notes.append("The vectors file holds no word of the held-out replies.")
    rows = [
        SystemRow(
            system.name,
            figures.figures(system, cases, names) | paragraphs.of(system.firsts, cases),
            of_paper,
        )
        for system, of_paper in zip(systems, papers, strict=True)
    ]
    gains = figures.gains(shipped, others, cases)
    usable = rows[-1].figures["usable@3"].value
    return Evaluation(
        verdict=figures.verdict(usable, gains, len(set(chats)), model=current is not None),
        created=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        history_chats=history_chats,
        chats=len(set(chats)),
        replies=len(cases),
        answers=sum(case.holds_answer for case in cases),
        typed=len(shipped.typing),
        model=current.name if current else None,
        rows=rows,
        gains=gains,
        calibration=figures.calibration(shipped, cases),
        by_place=analysis.by_place(),
        worst_words=worst_words,
        examples=analysis.examples(),
        notes=notes,
        gaps=home_gaps(home, report),
    )


def _models(home: Home, names: Sequence[str]) -> tuple[list[Bundle], Bundle | None, list[str]]:
    """The models to compare, the current one among them, and why any were left out."""
    stored, current = bundles(home), current_bundle(home)
    if unknown := sorted(set(names) - {bundle.name for bundle in stored}):
        raise UserError(f"There is no model {unknown[0]!r}: `eed-assist models` lists them.")
    compared, notes = [], []
    for bundle in stored:
        needed = bundle.name in names or bundle == current
        if needed or not names:
            try:
                bundle.verify()
                compared.append(bundle)
            except UserError:
                if needed:
                    raise
                notes.append(f"Model {bundle.name} is damaged, and was left out.")
    return compared, current, notes


def _test_chats(home: Home, models: Sequence[Bundle], report: Report) -> frozenset[int]:
    seen = frozenset[int]().union(*(bundle.seen() for bundle in models))
    with closing(open_index(home, report)) as index:
        if not (total := index.metadata.chats):
            raise UserError(NO_CHATS)
        if held := held_out(counted(index.chats(), "Choosing test chats", total, report), seen):
            return held
        if seen and held_out(index.chats()):
            raise UserError(
                "The models have seen every chat that could test them: import newer chats, "
                "or train again and compare only that model with `--model NAME`."
            )
    raise UserError(
        "There are too few different chats with a reply to hold some out: import more of them."
    )
