"""PyTorch's layers, in forms that train quickly on a CPU. They give the same results."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Dropout(nn.Dropout):
    """On a CPU, drawing a random number for each element takes a tenth of a training step.

    So this draws one for every eight elements, and gives each element one of its bytes.
    """

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.is_cuda or not self.p:
            return super().forward(input)
        numbers = torch.empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        dropped = round(256 * self.p)
        kept = numbers.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * kept.view(torch.uint8).to(input.dtype).mul_(256 / (256 - dropped))


def _padding(size: int) -> int:
    """What to add to a size, so that only four sizes occur between two powers of two.

    A CPU compiles a bfloat16 kernel for each new shape, which takes longer than running it.
    """
    return -size % max(1 << max(size.bit_length() - 3, 0), 4)


def _cpu_bfloat16() -> bool:
    return torch.is_autocast_enabled("cpu")


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if not _cpu_bfloat16():
        return functional.linear(x, weight, bias)
    rows = x.flatten(0, -2).bfloat16()
    padded = functional.pad(rows, (0, 0, 0, _padding(len(rows))))
    return functional.linear(padded, weight, bias)[: len(rows)].unflatten(0, x.shape[:-1])


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def _cpu_training(x: Tensor) -> bool:
    """Whether it pays to find a batch's distinct rows first.

    A GPU would lose more by waiting for `unique`, and an exported graph reads only one chat.
    """
    return not (x.is_cuda or torch.jit.is_tracing())


def of_windows(layer: Linear, table: Tensor, windows: Tensor) -> Tensor:
    """The layer over each row's embeddings side by side. windows: [rows, width] rows of `table`"""
    if not _cpu_training(table):
        return layer(functional.embedding(windows, table).flatten(1))
    # Most tokens recur, so each is multiplied once for each place in a window.
    tokens, rows = windows.unique(return_inverse=True)
    width = windows.shape[1]
    weight = torch.cat(layer.weight.chunk(width, 1))
    parts = linear(table[tokens], weight, layer.bias.repeat(width) / width)
    bags = rows * width + torch.arange(width)
    return functional.embedding_bag(bags, parts.reshape(-1, layer.out_features), mode="sum")


def of_rows(layer: Linear, x: Tensor, rows: Tensor) -> Tensor:
    """`layer(x)[rows]`"""
    if _cpu_training(x):
        wanted, rows = rows.unique(return_inverse=True)
        x = functional.embedding(wanted, x)
    return functional.embedding(rows, layer(x))


def product(left: Tensor, right: Tensor) -> Tensor:
    """A matrix product in float32, for small matrices whose shapes change with every batch."""
    with torch.autocast(left.device.type, enabled=False):
        return left.float() @ right.float()


def lstm_states(lstm: nn.LSTM, inputs: Tensor, *first: Tensor) -> Tensor:
    """A one-layer LSTM's state after each input. [steps, rows, size] -> [steps, rows, hidden]"""
    if not _cpu_bfloat16():
        return lstm(inputs, (first[0][None], first[1][None]) if first else None)[0]
    steps, rows, _ = inputs.shape
    more = (0, 0, 0, _padding(rows))
    state = tuple(functional.pad(part, more)[None].bfloat16() for part in first)
    padded = functional.pad(inputs.bfloat16(), (*more, 0, _padding(steps)))
    return lstm(padded, state or None)[0][:steps, :rows]


def lstm_step(lstm: nn.LSTM, x: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """One step of a one-layer LSTM over [beams, size] tensors."""
    _, (hidden, cell) = lstm(x[None], (hidden[None], cell[None]))
    return hidden[0], cell[0]
