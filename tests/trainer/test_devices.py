import pytest
import torch

from eed_assist.errors import UserError
from tests.faults.homes import copy
from tests.trainer.support import TINY, fitted
from trainer.devices import device_context


def test_a_card_without_kernels_is_passed_over_unless_it_was_asked_for(monkeypatch):
    def no_kernel(*shape, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    with device_context() as hardware:
        assert not hardware.gpu
    with pytest.raises(UserError, match="--device cpu"), device_context("gpu"):
        pass


def test_a_run_without_loss_scaling_resumes_with_it(base, tmp_path):
    trainer = fitted(copy(base, tmp_path), TINY[2], 1).trainer
    saved = trainer.state_dict() | {"scaler": {}}
    trainer.scaler = torch.amp.GradScaler("cpu")
    trainer.load_state_dict(saved)
    assert trainer.progress.step == 1


def test_more_processes_than_gpus_are_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    with pytest.raises(UserError, match="2 processes need a GPU each"), device_context():
        pass
    with device_context("cpu") as hardware:
        assert not hardware.gpu
