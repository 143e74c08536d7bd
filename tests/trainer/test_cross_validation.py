import math

import pytest

from eed_assist.progress import silent
from tests.faults.homes import copy
from tests.trainer.support import TINY, fitted
from trainer import cross_validation
from trainer.session import TrainingSession


@pytest.fixture
def session(base, tmp_path, monkeypatch):
    monkeypatch.setattr(cross_validation, "FEWEST_PAIRS", 0)
    monkeypatch.setattr(cross_validation, "ENOUGH_TESTED", 20)
    return fitted(copy(base, tmp_path), TINY[0], 3)


def folds(session, deadline=math.inf, interrupted=lambda: False):
    return cross_validation.cross_validate(session, 1, 1, deadline, silent, interrupted)


def test_no_fold_is_tested_on_a_chat_that_its_generator_learned(session, monkeypatch):
    def noted(self, folder):
        learned.append({*self.plan.training, *self.plan.validation})
        return export(self, folder)

    learned, export = [], TrainingSession.export
    monkeypatch.setattr(TrainingSession, "export", noted)
    found = folds(session)
    tested = [one.chat for one in found.with_model]
    assert tested == [one.chat for one in found.without]
    assert (len(learned), len(tested)) == (3, 60)
    for number, seen in enumerate(learned):
        assert seen.isdisjoint(tested[20 * number : 20 * number + 20])
    assert not list(session.folder.rglob("*.onnx"))


def test_no_fold_starts_that_would_end_late_or_after_ctrl_c(session):
    assert folds(session, deadline=0) == folds(session, interrupted=lambda: True) == ([], [])
