"""A BERT sentence encoder in PyTorch, for the weights that sentence-transformers publishes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from eed_assist.errors import UserError


class BertConfig(msgspec.Struct, frozen=True):
    """The fields of a `config.json` that are needed here."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"]
    vocab_size: int
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    intermediate_size: int
    max_position_embeddings: int
    type_vocab_size: int
    layer_norm_eps: float


# Parts of the published weights' names, and their names here.
_RENAMED = {
    "embeddings.LayerNorm": "norm",
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "encoder.layer": "layers",
    "attention.self.": "",
    "attention.output.dense": "attended",
    "attention.output.LayerNorm": "attention_norm",
    "intermediate.dense": "expand",
    "output.dense": "contract",
    "output.LayerNorm": "output_norm",
}
DROPOUT = 0.1
CHUNK = 16  # texts of like length that a CPU runs together, to spend little on padding


class BertLayer(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        size, self.heads = config.hidden_size, config.num_attention_heads
        self.head_size = size // self.heads
        self.query, self.key, self.value, self.attended = (nn.Linear(size, size) for _ in range(4))
        self.expand = nn.Linear(size, config.intermediate_size)
        self.contract = nn.Linear(config.intermediate_size, size)
        self.attention_norm = nn.LayerNorm(size, config.layer_norm_eps)
        self.output_norm = nn.LayerNorm(size, config.layer_norm_eps)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (
            project(states).reshape(states.shape[0], -1, self.heads, self.head_size).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        found = functional.scaled_dot_product_attention(
            query, key, value, mask, scale=self.head_size**-0.5
        )
        attended = self.attended(found.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + self.dropout(attended))
        changed = self.contract(functional.gelu(self.expand(states)))
        return self.output_norm(states + self.dropout(changed))


class Bert(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.words = nn.Embedding(config.vocab_size, size)
        self.positions = nn.Embedding(config.max_position_embeddings, size)
        self.segments = nn.Embedding(config.type_vocab_size, size)
        self.norm = nn.LayerNorm(size, config.layer_norm_eps)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(config.num_hidden_layers))

    @classmethod
    def load(cls, folder: Path) -> "Bert":
        try:
            model = cls(msgspec.json.decode((folder / "config.json").read_bytes(), type=BertConfig))
            weights = {}
            for name, tensor in load_file(folder / "model.safetensors").items():
                for published, own in _RENAMED.items():
                    name = name.replace(published, own)
                weights[name] = tensor
            model.load_state_dict({name: weights[name] for name in model.state_dict()})
        except (msgspec.DecodeError, SafetensorError, KeyError, RuntimeError) as error:
            raise UserError(
                f"The weights in {folder} are damaged or not a BERT model's ({str(error)[:100]}): "
                "get them again with `eed-assist models download`, or give an ONNX model."
            ) from error
        return model.eval()

    def forward(self, ids: Tensor, present: Tensor | None = None) -> Tensor:
        """Each token's state. [texts, tokens] -> [texts, tokens, hidden]"""
        positions = self.positions.weight[: ids.shape[1]] + self.segments.weight[0]
        states = self.norm(self.words(ids) + positions)
        for layer in self.layers:
            states = layer(states, None if present is None else present[:, None, None])
        return states

    def embed(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """Unit vectors of tokenised texts: the means of their tokens' states."""
        device = self.words.weight.device
        order = torch.tensor([len(text) for text in texts]).argsort(stable=True)
        sums = []
        for rows in order.split(CHUNK if device.type == "cpu" else 16 * CHUNK):
            chunk = [torch.tensor(texts[row]) for row in rows.tolist()]
            ids = nn.utils.rnn.pad_sequence(chunk, batch_first=True, padding_value=-1).to(device)
            present = ids >= 0
            sums.append((self(ids.clamp(min=0), present) * present[:, :, None]).sum(1))
        return functional.normalize(torch.cat(sums).float(), dim=1)[order.argsort()]
