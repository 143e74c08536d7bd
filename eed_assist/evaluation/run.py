"""A whole evaluation of a home."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from eed_assist.errors import UserError
from eed_assist.evaluation import figures
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.gaps import home_gaps
from eed_assist.evaluation.given import given_chats
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.name_leaks import LeakCheck
from eed_assist.evaluation.paper import PaperMetrics
from eed_assist.evaluation.paragraphs import ParagraphFigures
from eed_assist.evaluation.replay import System, build_systems, replay
from eed_assist.evaluation.results import Evaluation, Figure, SystemRow
from eed_assist.evaluation.split import held_out
from eed_assist.evaluation.verdict import advice, reasons, verdict
from eed_assist.evaluation.weaknesses import ErrorAnalysis
from eed_assist.generation.bundle import Bundle, bundles, current_bundle
from eed_assist.privacy.masker import Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.sync import open_index
from eed_assist.retrieval.vectors.encoder import pretrained_encoder
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules
from eed_assist.suggest.assistant import NO_CHATS
from eed_assist.suggest.rules.rulebook import Rulebook

NAME_CHATS = 2000  # read for the names that a suggestion might wrongly use
TESTED_CHATS = 100  # which give a share to within about ten points
ROUNDS = 5  # each holds out at most a fifth of the history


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
        rounds = [given_chats(home, file, replies, notes, report)]
    else:
        rounds = [
            holdout(home, held, replies=replies, relearn=True, report=report)
            for held in _test_chats(home, compared, report)
        ]
    cases, systems, histories = list[EvalCase](), list[System](), []
    for testing in rounds:
        with testing as bench:
            earlier = {system.name: system for system in systems}
            systems = build_systems(bench, compared, current)
            for system in systems:
                system.follow(earlier.get(system.name, system))
            tested = bench.cases[: replies - len(cases)]
            replay(systems, tested, 0 if cases else typed, report)
            cases += tested
            histories.append(bench.index.metadata.chats)
        if len(cases) == replies:
            break
    if not cases:
        raise UserError("The held-out chats were erased meanwhile: run `eed-assist eval` again.")
    # A history that is partly in English may suit the encoder in only some of the rounds.
    *others, shipped = systems = [one for one in systems if len(one.answers) == len(cases)]

    with closing(open_index(home, report)) as index, closing(connect(home)) as db:
        paragraphs = ParagraphFigures.of_history(index)
        masker = Masker(index.lexicon, index.metadata.hide, index.metadata.keep)
        analysis = ErrorAnalysis(shipped, cases, masker)
        worst_words = analysis.worst_words(index)
        articles = [article.text for article in current_articles(db) if not article.internal]
        trusted = [*articles, *Rulebook(all_rules(db)).approved_texts, *index.metadata.keep]
        total = min(NAME_CHATS, history.count(db))
        records = counted(islice(history.records(db), total), "Checking names", total, report)
        check = LeakCheck((record.chat for record in records), trusted)
    offered = zip(cases, shipped.answers, strict=True)
    leaks = {leak.words: leak for case, answer in offered for leak in check.leaks(case, answer)}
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
            figures.figures(system, cases, check) | paragraphs.of(system.firsts, cases),
            of_paper,
        )
        for system, of_paper in zip(systems, papers, strict=True)
    ]
    findings = Evaluation(
        leaks=list(leaks.values()),
        created=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        history_chats=histories[-1],
        rounds=len(histories),
        chats=len(set(chats)),
        replies=len(cases),
        answers=sum(case.holds_answer for case in cases),
        answer_chats=len({case.key for case in cases if case.holds_answer}),
        typed=len(shipped.typing),
        model=current.name if current else None,
        encoder=pretrained_encoder(home) is not None,
        articles=bool(articles),
        rows=rows,
        gains=figures.gains(shipped, others, cases),
        calibration=figures.calibration(shipped, cases),
        by_place=analysis.by_place(),
        worst_words=worst_words,
        examples=analysis.examples(),
        notes=notes,
        gaps=home_gaps(home, report),
    )
    return replace(
        findings,
        verdict=verdict(findings),
        reasons=list(reasons(findings)),
        advice=list(advice(findings)),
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


def _test_chats(home: Home, models: Sequence[Bundle], report: Report) -> list[frozenset[int]]:
    """The chats to hold out in each round. A short history takes several to test enough."""
    seen = frozenset[int]().union(*(bundle.seen() for bundle in models))
    with closing(open_index(home, report)) as index:
        if not (total := index.metadata.chats):
            raise UserError(NO_CHATS)
        rounds, wanted = list[frozenset[int]](), TESTED_CHATS
        while wanted > 0 and len(rounds) < ROUNDS:
            chats = counted(index.chats(), "Choosing test chats", total, report)
            if not (held := held_out(chats, seen.union(*rounds), wanted)):
                break
            rounds.append(held)
            wanted -= len(held)
        if rounds:
            return rounds
        if seen and held_out(index.chats()):
            raise UserError(
                "The models have seen every chat that could test them: import newer chats, "
                "or train again and compare only that model with `--model NAME`."
            )
    raise UserError(
        "There are too few different chats with a reply to hold some out: import more of them."
    )
