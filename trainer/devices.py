"""Where training runs: a CPU or a GPU, alone or as one of `torchrun`'s processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import distributed

from eed_assist.errors import UserError
from eed_assist.settings import Device

T = TypeVar("T")


@dataclass(frozen=True)
class DeviceContext:
    device: torch.device
    rank: int = 0
    processes: int = 1

    @property
    def gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def is_main(self) -> bool:
        """Whether this process reports, saves and exports."""
        return self.rank == 0

    def broadcast(self, value: T) -> T:
        """The main process's value, in every process."""
        box: list[Any] = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(box)
        return box[0]

    def precision(self) -> torch.autocast:
        """bfloat16 where the device has it. An older GPU takes float16, with loss scaling."""
        cpu = torch.cpu.get_capabilities()
        native = self.gpu or bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16"))
        return torch.autocast(self.device.type, self.half, enabled=native)

    @property
    def half(self) -> torch.dtype:
        old = self.gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.float16 if old else torch.bfloat16

    def loss_scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self.device.type, enabled=self.half == torch.float16)

    def batch_turns(self, usual: int, hidden: int, turns: int) -> int:
        """On a GPU, as many turns as fit its memory and still leave 50 steps to a pass."""
        if not self.gpu:
            return usual
        memory = torch.cuda.get_device_properties(self.device).total_memory
        fitting = memory // (hidden * 16_000) * self.processes  # a generous guess of bytes a turn
        return min(fitting, max(usual, min(8 * usual, turns // 50)))


def _working_gpu() -> torch.device | None:
    if not torch.cuda.is_available():
        return None
    processes, gpus = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if processes > max(gpus, 1):  # the rest would take the CPU, and wait for the others for ever
        raise UserError(
            f"{processes} processes need a GPU each, and this machine has {gpus}: lower "
            "`--nproc-per-node`, or pass `--device cpu`."
        )
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    try:  # a build of torch lists old cards too, for which it holds no kernels
        torch.ones(2, device=device).mul(2).sum().item()
    except RuntimeError:
        return None
    torch.cuda.set_device(device)
    return device


@contextmanager
def device_context(wanted: Device = "auto") -> Iterator[DeviceContext]:
    device = (None if wanted == "cpu" else _working_gpu()) or torch.device("cpu")
    if wanted == "gpu" and device.type == "cpu":
        raise UserError(
            f"PyTorch {torch.__version__} cannot use a GPU here: install a CUDA build that "
            "supports your card (see pytorch.org), or pass `--device cpu`."
        )
    torch.set_flush_denormal(True)  # tiny gradients otherwise slow a CPU manyfold
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield DeviceContext(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield DeviceContext(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
