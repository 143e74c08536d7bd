"""The default model: it learns which replies fit a chat, and writes while reading its exemplars."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from eed_assist.generation.generator import LEARNED_SHARE
from eed_assist.generation.tokenizer import AGENT, CUSTOMER, PAD
from trainer.corpus import NONE, Corpus
from trainer.exemplars import ExemplarCache
from trainer.models.base import WORD_LR_SCALE, Loss, Model, Tensors
from trainer.models.layers import (
    Dropout,
    Linear,
    linear,
    lstm_states,
    lstm_step,
    of_rows,
    of_windows,
    product,
)
from trainer.models.presets import Preset

COPIED_TURNS = 2  # the chat's last turns, which the decoder attends to beside the exemplars
KEY_SIZE = 64
# A CPU decodes short and long replies apart, to spend little on padding. Each group has a fixed
# cost too, so there is one for every so many replies, up to a limit.
GROUP_REPLIES, LENGTH_GROUPS = 32, 3
# The weights of two losses, beside 1 for picking the agent's reply. Picking the customer's next
# turn is of no use by itself, but doubles the examples that the encoders learn from.
CUSTOMER_WEIGHT, DECODER_WEIGHT = 0.5, 2


def families(pieces: Sequence[str]) -> Tensor:
    """For each token, the first one that differs from it only in case and spacing."""
    first: dict[str, int] = {}
    folded = (piece.strip().casefold().strip("\ufffd") for piece in pieces)
    return torch.tensor([first.setdefault(f, n) if f else n for n, f in enumerate(folded)])


class AttentiveModel(Model):
    query = "fields"
    state = ("hidden", "cell")
    memory = ("guide", "keys", "values", "bias", "words")
    family: Tensor

    def __init__(self, preset: Preset, pieces: Sequence[str]) -> None:
        super().__init__(preset)
        size, hidden = preset.embedding, preset.hidden
        self.dropout = Dropout(preset.dropout)
        self.register_buffer("family", families(pieces))
        self.own_vectors = nn.Parameter(0.1 * torch.randn(len(pieces), size))
        self.family_vectors = nn.Parameter(0.25 * torch.randn(len(pieces), size))

        self.window = Linear(3 * size, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.dialogue = nn.LSTM(hidden, hidden)
        self.summarise = nn.Sequential(self.dropout, Linear(2 * hidden, hidden), nn.GELU())
        self.to_query = nn.Sequential(self.dropout, Linear(hidden, size))
        self.to_match = nn.Sequential(
            self.dropout, Linear(hidden, hidden), nn.GELU(), Linear(hidden, size)
        )
        self.sharpness = nn.Parameter(torch.tensor(math.log(10)))

        self.start = nn.Sequential(self.dropout, Linear(hidden, hidden + size))
        self.decoder = nn.LSTM(size, hidden)
        self.to_memory = Linear(hidden, KEY_SIZE + size)
        self.chat_keys = nn.Parameter(torch.zeros(KEY_SIZE))
        self.look = Linear(hidden, KEY_SIZE)
        self.blend = Linear(hidden + size, size + 1)
        self.word_bias = nn.Parameter(torch.zeros(len(pieces)))

    def parameter_groups(self) -> list[dict[str, Any]]:
        rate = self.preset.learning_rate
        own = list(self.parameters(recurse=False))  # the words' vectors, and a few scales
        layers = [parameter for child in self.children() for parameter in child.parameters()]
        return [
            {"params": own, "lr": WORD_LR_SCALE * rate, "weight_decay": 0.01},
            {"params": layers, "lr": rate, "weight_decay": 0.05},
        ]

    def regularise(self, done: float, epochs: float, turns: int) -> None:
        """Dropout helps only once chats are seen again, so it grows with the epochs."""
        self.dropout.p = self.preset.dropout * epochs / (epochs + math.sqrt(turns) / 30)

    def embeddings(self) -> Tensor:
        return self.own_vectors + self.family_vectors[self.family]

    def encode(self, turns: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors of the turns [turns, hidden], and of their tokens in a row [tokens, hidden]."""
        present = turns != PAD
        if self.training:
            dropped = torch.rand(turns.shape, device=turns.device) < self.dropout.p / 2
            turns = turns.masked_fill(dropped & (turns > AGENT), PAD)
        wide = functional.pad(turns, (1, 1))
        places = present.nonzero()
        windows = torch.stack([wide[:, :-2], turns, wide[:, 2:]], 2)[places[:, 0], places[:, 1]]
        tokens = of_windows(self.window, table, windows).relu()
        if torch.jit.is_tracing():  # the same maximum, in the form that ONNX Runtime does quickly
            return self.norm(functional.embedding(_numbered(present), tokens).amax(1)), tokens
        empty = tokens.new_zeros(turns.shape[0], tokens.shape[1])
        strongest = empty.scatter_reduce(0, places[:, :1].expand_as(tokens), tokens, "amax")
        return self.norm(strongest), tokens

    def summaries(self, chats: Tensor) -> Tensor:
        """Each chat's encoding after each turn. [turns, chats, hidden] -> the same"""
        return self.summarise(
            torch.cat([lstm_states(self.dialogue, self.dropout(chats)), chats], 2)
        )

    def queries(self, summaries: Tensor) -> Tensor:
        return functional.normalize(self.to_query(summaries), dim=-1) * self.sharpness.exp()

    def matches(self, turns: Tensor) -> Tensor:
        """Each turn's vector as a reply. Its dot product with a chat's query is its score."""
        return functional.normalize(self.to_match(turns), dim=-1)

    def reply_vectors(self, replies: Tensor) -> Tensor:
        return self.matches(self.encode(replies, self.embeddings())[0])

    def prepare(
        self,
        summary: Tensor,
        turns: Tensor,
        vectors: Tensor,
        tokens: Tensor,
        sources: Tensor,
        chat: Tensor,
        retrieved: Tensor | None = None,
    ) -> Tensors:
        """The exemplars' weights, and the decoder's first state and memory.

        summary: [pairs, hidden]; turns, vectors, tokens: what `encode` took and gave;
        sources: [pairs, S] rows of `turns`, NONE if absent; chat: [S], false for an exemplar;
        retrieved: [pairs, S] weights to mix in, as `Generator.begin` does when it is served.
        """
        absent, rows = sources == NONE, sources.clamp(min=0)
        scores = (self.matches(vectors)[rows] * self.queries(summary)[:, None]).sum(2)
        log_weights = scores.masked_fill(absent | chat, -1e4).log_softmax(1)
        if retrieved is not None:
            log_weights = (retrieved.lerp(log_weights.float().exp(), LEARNED_SHARE) + 1e-9).log()

        # Each pair's memory is its sources' tokens, with the padding moved to the end and cut.
        present = turns != PAD
        there = (present[rows] & ~absent[:, :, None]).flatten(1)
        if torch.jit.is_tracing():
            order = there[0].nonzero().T
        else:
            order = (~there).byte().argsort(dim=1, stable=True)[:, : int(there.sum(1).max())]

        def packed(per_token: Tensor) -> Tensor:
            return (
                per_token.expand(rows.shape[0], rows.shape[1], turns.shape[1])
                .flatten(1)
                .gather(1, order)
            )

        memory = of_rows(self.to_memory, tokens, packed(_numbered(present)[rows]))
        keys, values = memory.split([KEY_SIZE, self.preset.embedding], 2)
        keys = keys + packed(chat[None, :, None].float())[:, :, None] * self.chat_keys
        # An exemplar draws attention in proportion to its weight.
        bias = packed(log_weights.masked_fill(chat, 0)[:, :, None].detach())
        cell, guide = self.start(summary).split([self.preset.hidden, self.preset.embedding], 1)
        return {
            "weights": log_weights.exp(),
            "hidden": cell.tanh(),
            "cell": cell,
            "guide": guide,
            "keys": keys.transpose(1, 2) / math.sqrt(KEY_SIZE),
            "values": values,
            "bias": bias.masked_fill(~there.gather(1, order), -1e4)[:, None],
            "words": packed(turns[rows]),
        }

    def attend(self, states: Tensor, memory: Tensors) -> tuple[Tensor, Tensor]:
        """The attention [pairs, steps, M], and the states joined with what it finds."""
        attention = (product(self.look(states), memory["keys"]) + memory["bias"]).softmax(2)
        return attention, torch.cat([states, product(attention, memory["values"])], 2)

    def predict(self, joined: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """Logits over the vocabulary, and the probability of copying. joined: [tokens, size]"""
        vector, gate = self.blend(self.dropout(joined)).split([self.preset.embedding, 1], 1)
        return linear(vector, table, self.word_bias), gate.sigmoid()

    def batch(
        self, corpus: Corpus, exemplars: ExemplarCache, pieces: NDArray, decoded: int
    ) -> dict[str, NDArray]:
        """`turns` holds each turn's tokens once, and the other arrays point into it.

        `chats` is [steps, pieces] rows of `turns`. Each example has its `context`, a place in
        `chats`, and the row of the `following` turn. `written` lists the examples that are decoded.
        """
        lengths = pieces[:, 1] - pieces[:, 0]
        steps = np.arange(lengths.max())[:, None]
        turns = np.concatenate([np.arange(first, end) for first, end in pieces])
        chats = np.where(steps < lengths, lengths.cumsum() - lengths + steps, NONE)
        step, chat = np.nonzero(chats[1:] != NONE)  # each turn that has one before it
        following = chats[step + 1, chat]
        is_reply = corpus.is_reply[turns[following]]

        # Every step trains the decoder: if need be on one piece without exemplars, which is cheap.
        written = np.flatnonzero(is_reply & (chat < max(decoded, 1)))
        found = exemplars.of(turns[following[written]], search=decoded > 0)
        others, places = np.unique(found, return_inverse=True)
        places = np.where(found == NONE, NONE, len(turns) + places.reshape(found.shape))
        back = step[written, None] - np.arange(COPIED_TURNS)[::-1]
        recent = np.where(back >= 0, chats[back, chat[written, None]], NONE)
        return {
            "turns": corpus.table(np.concatenate([turns, others])),
            "chats": chats.clip(0),
            "context": step * len(pieces) + chat,
            "following": following,
            "is_reply": is_reply,
            "written": written,
            "sources": np.concatenate([places, recent], 1),
            "retrieved": np.pad(
                exemplars.weights(turns[following[written]]), ((0, 0), (0, COPIED_TURNS))
            ),
            "target": corpus.table(turns[following[written]]),
        }

    def forward(self, batch: Tensors) -> Loss:
        table, turns, following = self.embeddings(), batch["turns"], batch["following"]
        vectors, tokens = self.encode(turns, table)
        summaries = self.summaries(vectors[batch["chats"]]).flatten(0, 1)[batch["context"]]
        queries, matches = self.queries(summaries), self.matches(vectors[following])
        reply_loss, customer_loss = (
            _contrastive_loss(queries[side], matches[side])
            for side in (batch["is_reply"], turns[following, 0] == CUSTOMER)
        )

        sources = batch["sources"]
        chat = torch.arange(sources.shape[1], device=turns.device) >= self.preset.exemplars
        memory = self.prepare(
            summaries[batch["written"]], turns, vectors, tokens, sources, chat, batch["retrieved"]
        )
        decoder_loss = self.nll(batch["target"], memory, table)
        total = reply_loss + CUSTOMER_WEIGHT * customer_loss + DECODER_WEIGHT * decoder_loss
        return Loss(total, (reply_loss + decoder_loss).detach())

    def nll(self, target: Tensor, memory: Tensors, table: Tensor) -> Tensor:
        """The mean negative log-likelihood of the targets' tokens."""
        parts = []
        lengths = (target != PAD).sum(1)
        groups = 1 if target.is_cuda else min(LENGTH_GROUPS, math.ceil(len(target) / GROUP_REPLIES))
        for rows in lengths.argsort(stable=True).tensor_split(groups):
            some = {name: tensor[rows] for name, tensor in memory.items()}
            tokens = target[rows, : int(lengths[rows[-1]])]
            inputs = self.dropout(functional.embedding(tokens[:, :-1].T, table)) + some["guide"]
            states = lstm_states(self.decoder, inputs, some["hidden"], some["cell"])
            attention, joined = self.attend(states.transpose(0, 1), some)
            wanted = tokens[:, 1:]
            copied = (attention * (some["words"][:, None] == wanted[:, :, None])).sum(2)
            real = wanted != PAD
            parts.append((joined[real], copied[real], wanted[real]))
        joined, copied, wanted = map(torch.cat, zip(*parts, strict=True))
        logits, gate = self.predict(joined, table)
        generated = functional.cross_entropy(logits, wanted, reduction="none").neg().exp()
        return -(torch.lerp(generated, copied.float(), gate[:, 0].float()) + 1e-9).log().mean()

    def read_context(self, context: Tensor) -> Tensors:
        summary = self.summaries(self.encode(context, self.embeddings())[0][:, None])[-1]
        return {"summary": summary, "query": self.queries(summary)}

    def read_exemplars(self, feed: Tensors) -> Tensors:
        replies, recent = feed["replies"], feed["context"][-COPIED_TURNS:]
        turns = torch.cat(
            [
                functional.pad(replies, (0, recent.shape[1])),
                functional.pad(recent, (0, replies.shape[1])),
            ]
        )
        rows = torch.arange(turns.shape[0])
        encode = self.encode(turns, self.embeddings())
        memory = self.prepare(feed["summary"], turns, *encode, rows[None], rows >= replies.shape[0])
        return memory | {"weights": memory["weights"][0, : replies.shape[0]]}

    def step(self, token: Tensor, feed: Tensors) -> tuple[Tensor, Tensors]:
        table = self.embeddings()
        inputs = functional.embedding(token, table) + feed["guide"]
        hidden, cell = lstm_step(self.decoder, inputs, feed["hidden"], feed["cell"])
        attention, joined = (tensor[0] for tensor in self.attend(hidden[None], feed))
        logits, gate = self.predict(joined, table)
        words = feed["words"].expand_as(attention)
        probabilities = (logits.softmax(1) * (1 - gate)).scatter_add(1, words, attention * gate)
        return probabilities, {"hidden": hidden, "cell": cell}


def _numbered(present: Tensor) -> Tensor:
    """Each token's row among those present. Padding repeats the token before it."""
    return present.flatten().long().cumsum(0).reshape(present.shape) - 1


def _contrastive_loss(queries: Tensor, matches: Tensor) -> Tensor:
    """The loss of picking each context's own next turn from among the batch's."""
    if not len(queries):
        return queries.sum()
    return functional.cross_entropy(
        product(queries, matches.T), torch.arange(len(queries), device=queries.device)
    )
