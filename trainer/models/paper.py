"""The Exemplar Encoder-Decoder of Pandey et al. (2018). With no exemplars it is their HRED."""

from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from eed_assist.generation.tokenizer import PAD
from trainer.corpus import Corpus
from trainer.exemplars import ExemplarCache
from trainer.models.base import WORD_LR_SCALE, Loss, Model, Tensors, replies_in
from trainer.models.layers import Dropout, Linear, lstm_states, lstm_step
from trainer.models.presets import Preset

# The exemplar weights get a weak gradient. At the common rate its noise leaves them all equal.
WEIGHT_ENCODER_LR_SCALE = 0.3
CHUNK = 48  # sequences of like length that run together, to spend little on padding


def by_length(run: Callable[[Tensor, Tensor], Tensor], tokens: Tensor) -> Tensor:
    """`run(rows, their tokens)` over chunks of like length, with results in the original order."""
    lengths = (tokens != PAD).sum(1)
    order = lengths.argsort(stable=True)
    size = CHUNK if tokens.device.type == "cpu" else len(order)
    parts = [
        run(rows, tokens[rows, : max(int(lengths[rows[-1]]), 2)]) for rows in order.split(size)
    ]
    return torch.cat(parts)[order.argsort()]


def last_state(lstm: nn.LSTM, inputs: Tensor, present: Tensor) -> Tensor:
    """The state after the last present input. [rows, steps, size], [rows, steps]"""
    states = lstm_states(lstm, inputs.transpose(0, 1)).transpose(0, 1)
    last = (present.sum(1) - 1).clamp(min=0)
    return states.gather(1, last[:, None, None].expand(-1, 1, states.shape[2]))[:, 0]


class UtteranceEncoder(nn.Module):
    """Equations 5 and 7: an LSTM over words."""

    def __init__(self, embed: nn.Module, preset: Preset) -> None:
        super().__init__()
        self.embed, self.lstm = embed, nn.LSTM(preset.embedding, preset.hidden)

    def forward(self, tokens: Tensor) -> Tensor:
        """[rows, tokens] -> [rows, hidden]"""
        if torch.jit.is_tracing():
            return self._encode(tokens)
        distinct, back = tokens.unique(dim=0, return_inverse=True)  # contexts overlap
        return by_length(lambda _, some: self._encode(some), distinct)[back]

    def _encode(self, tokens: Tensor) -> Tensor:
        return last_state(self.lstm, self.embed(tokens), tokens != PAD)


class ContextEncoder(nn.Module):
    """Equation 6: an LSTM over the utterances' encodings."""

    def __init__(self, embed: nn.Module, preset: Preset) -> None:
        super().__init__()
        self.words = UtteranceEncoder(embed, preset)
        self.lstm = nn.LSTM(preset.hidden, preset.hidden)

    def forward(self, contexts: Tensor) -> Tensor:
        """[rows, turns, tokens] -> [rows, hidden]"""
        utterances = self.words(contexts.flatten(0, 1))
        utterances = utterances.reshape(contexts.shape[0], contexts.shape[1], self.lstm.input_size)
        return last_state(self.lstm, utterances, contexts[:, :, 0] != PAD)


class PaperModel(Model):
    query = "paper"
    state = ("hidden", "cell", "guide")
    context_encoder_type: type[nn.Module] = ContextEncoder

    def __init__(self, preset: Preset, vocabulary: int) -> None:
        super().__init__(preset)
        size, hidden = preset.embedding, preset.hidden
        self.embedding = nn.Embedding(vocabulary, size)
        self.dropout = Dropout(preset.dropout)
        embed = nn.Sequential(self.embedding, self.dropout)
        self.context_encoder = self.context_encoder_type(embed, preset)
        if preset.exemplars:
            self.weight_encoder = ContextEncoder(embed, preset)
            self.response_encoder = UtteranceEncoder(embed, preset)
        self.start = Linear(hidden * (2 if preset.exemplars else 1) + preset.latent, hidden + size)
        self.decoder = nn.LSTM(size, hidden)
        self.output = nn.Sequential(self.dropout, Linear(hidden, size), Linear(size, vocabulary))
        for name, parameter in self.named_parameters():  # section 4.2
            if "bias" in name:
                nn.init.zeros_(parameter)
            else:
                nn.init.normal_(parameter, std=0.1)

    def parameter_groups(self) -> list[dict[str, Any]]:
        def lr_scale(name: str) -> float:
            if name.startswith(("embedding", "output.2")):
                return WORD_LR_SCALE
            return WEIGHT_ENCODER_LR_SCALE if name.startswith("weight_encoder") else 1

        rate, named = self.preset.learning_rate, self.named_parameters()
        return [{"params": [p], "lr": lr_scale(n) * rate, "weight_decay": 0} for n, p in named]

    def batch(
        self, corpus: Corpus, exemplars: ExemplarCache, pieces: NDArray, decoded: int
    ) -> dict[str, NDArray]:
        preset, replies = self.preset, replies_in(corpus, pieces)
        batch = {
            "context": corpus.table(corpus.before(replies, preset.context_turns)),
            "target": corpus.table(replies),
        }
        if preset.exemplars:
            found = exemplars.of(replies)
            batch["recent"] = corpus.table(corpus.before(replies, preset.exemplar_turns))
            batch["contexts"] = corpus.table(corpus.before(found, preset.exemplar_turns))
            batch["replies"] = corpus.table(found)
        return batch

    def weigh(self, probe: Tensor, contexts: Tensor) -> Tensor:
        """Equation 3. probe: [pairs, hidden]; contexts: [pairs, K, turns, tokens] -> [pairs, K]"""
        encoded = self.weight_encoder(contexts.flatten(0, 1))
        encoded = encoded.reshape(contexts.shape[0], contexts.shape[1], self.preset.hidden)
        scores = (encoded * probe[:, None]).sum(2)
        return scores.masked_fill(contexts[:, :, 0, 0] == PAD, -1e4).softmax(1)

    def first_state(self, summary: Tensor, replies: Tensor | None) -> Tensors:
        """Equations 1 and 2: a decoder state for each exemplar vector, [pairs * K, size]."""
        if replies is not None:
            summary = summary[:, None].expand(-1, replies.shape[1], -1).flatten(0, 1)
            summary = torch.cat([summary, self.response_encoder(replies.flatten(0, 1))], 1)
        cell, guide = self.start(summary).split([self.preset.hidden, self.preset.embedding], 1)
        return {"hidden": cell.tanh(), "cell": cell, "guide": guide}

    def decoder_inputs(self, tokens: Tensor) -> Tensor:
        return self.dropout(self.embedding(tokens))

    def log_likelihoods(self, state: Tensors, targets: Tensor) -> Tensor:
        """log p(reply | exemplar vector) for each row."""

        def run(rows: Tensor, tokens: Tensor) -> Tensor:
            inputs = self.decoder_inputs(tokens[:, :-1].T) + state["guide"][rows]
            first = state["hidden"][rows], state["cell"][rows]
            logits = self.output(lstm_states(self.decoder, inputs, *first))
            wanted = tokens[:, 1:].T
            losses = functional.cross_entropy(
                logits.flatten(0, 1), wanted.flatten(), ignore_index=PAD, reduction="none"
            )
            return -losses.view_as(wanted).sum(0)

        return by_length(run, targets)

    def forward(self, batch: Tensors) -> Loss:
        target, replies = batch["target"], batch.get("replies")
        state = self.first_state(self.context_encoder(batch["context"]), replies)
        if replies is None:
            likelihood = self.log_likelihoods(state, target)
        else:
            weights = self.weigh(self.weight_encoder(batch["recent"]), batch["contexts"])
            each = self.log_likelihoods(state, target.repeat_interleave(weights.shape[1], 0))
            likelihood = weights * each.view_as(weights)  # equation 4
        loss = -likelihood.sum() / (target[:, 1:] != PAD).sum()
        return Loss(loss, loss.detach())

    def read_context(self, context: Tensor) -> Tensors:
        read = {"summary": self.context_encoder(context[None])}
        if self.preset.exemplars:
            read["probe"] = self.weight_encoder(context[None, -self.preset.exemplar_turns :])
        return read

    def read_exemplars(self, feed: Tensors) -> Tensors:
        if not self.preset.exemplars:
            return {"weights": torch.ones(1)} | self.first_state(feed["summary"], None)
        weights = self.weigh(feed["probe"], feed["contexts"][None])[0]
        return {"weights": weights} | self.first_state(feed["summary"], feed["replies"][None])

    def step(self, token: Tensor, feed: Tensors) -> tuple[Tensor, Tensors]:
        inputs = self.embedding(token) + feed["guide"]
        hidden, cell = lstm_step(self.decoder, inputs, feed["hidden"], feed["cell"])
        state = {"hidden": hidden, "cell": cell, "guide": feed["guide"]}
        return self.output(hidden).softmax(1), state
