"""Fine-tuning the sentence encoder, so that questions with one answer lie near it and each other.

A few hundred pairs are soon learned by heart. So each text is changed a little every time, the
learning rate is low, and each question's vector is pulled back towards where it began.
"""

import copy
import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from eed_assist.chat import Chat, pairs
from eed_assist.evaluation.answers import AnswerDetector
from eed_assist.language.likeness import similarities
from eed_assist.language.questions import question
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.text import USABLE, folded
from trainer.devices import DeviceContext
from trainer.encoder.bert import Bert
from trainer.loop import lr_factor

EPOCHS, BATCH_PAIRS, LEARNING_RATE = 6, 32, 7e-5
SCALE = 20  # multiplies the cosines in the contrastive loss; it is 1 over the temperature
ANCHOR = 2  # the weight of the pull towards the pretrained vectors
QUESTION_TOKENS, DROPPED_TOKENS = 64, 0.2  # the most tokens that are read, and the share dropped
REPLY_TOKENS = 14  # a random stretch of the reply: about as long as a question, and cheap


class AnsweredQuestion(NamedTuple):
    chat: int
    question: str
    reply: str


def answered_questions(
    chats: Iterable[tuple[int, Chat]], detector: AnswerDetector
) -> Iterator[AnsweredQuestion]:
    """The pairs whose reply answers the customer. A courtesy would only blur the topics."""
    for key, chat in chats:
        for pair in pairs(chat.turns):
            asked = chat.turns[pair.position - 1].role == "customer"
            if asked and detector.holds_answer(pair.reply.text):
                yield AnsweredQuestion(key, question(pair.context), pair.reply.text)


class EncoderTrainer:
    def __init__(self, pretrained: Bert, encoder: Encoder, hardware: DeviceContext, seed: int):
        """`encoder` is the same model as it is served."""
        self.pretrained, self.encoder, self.hardware, self.seed = (
            pretrained,
            encoder,
            hardware,
            seed,
        )

    def fit(
        self,
        examples: Sequence[AnsweredQuestion],
        steps: int,
        seconds: float = math.inf,
        stepped: Callable[[float], None] = lambda done: None,
    ) -> Bert:
        """A fine-tuned copy, after so many steps or seconds, whichever end first."""
        torch.manual_seed(self.seed)
        draw, start, done = random.Random(self.seed), time.monotonic(), 0.0
        model = copy.deepcopy(self.pretrained).to(self.hardware.device).train()
        # The word vectors stay: words that the history lacks must keep their place among the rest.
        model.requires_grad_(False).layers.requires_grad_(True)
        optimizer = torch.optim.AdamW(model.layers.parameters(), LEARNING_RATE, fused=True)
        schedule = LambdaLR(optimizer, lambda _: lr_factor(done))
        scaler = self.hardware.loss_scaler()
        for step, batch in enumerate(_batches(examples, draw), 1):
            optimizer.zero_grad()
            scaler.scale(self._loss(model, batch, draw)).backward()
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(model.layers.parameters(), 1.0)
            scaler.step(optimizer)
            scaler.update()
            done = max(step / steps, (time.monotonic() - start) / seconds)
            schedule.step()
            stepped(min(done, 1))
            if done >= 1:
                break
        return model.eval()

    def _loss(self, model: Bert, batch: Sequence[AnsweredQuestion], draw: random.Random) -> Tensor:
        replies = list(dict.fromkeys(example.reply for example in batch))
        texts = [_thinned(self.encoder.tokens(example.question), draw) for example in batch]
        texts += [_stretch(self.encoder.tokens(reply), draw) for reply in replies]
        with torch.autocast("cuda", self.hardware.half, enabled=self.hardware.gpu):
            vectors = model.embed(texts)
        labels = [folded(text[:300]) for text in (*(one.reply for one in batch), *replies)]
        same = torch.from_numpy(similarities(labels, labels, USABLE) > 0).to(vectors.device)
        before = [torch.tensor(self.encoder.embed_one(example.question)) for example in batch]
        drift = 1 - (vectors[: len(batch)] * torch.stack(before).to(vectors.device)).sum(1)
        return supervised_contrastive_loss(vectors, same) + ANCHOR * drift.mean()


def full_steps(examples: int) -> int:
    return EPOCHS * math.ceil(examples / BATCH_PAIRS)


def supervised_contrastive_loss(vectors: Tensor, same: Tensor) -> Tensor:
    """Khosla et al. (2020): each vector should pick out the others of its kind."""
    own = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    picks = (SCALE * vectors @ vectors.T).masked_fill(own, -1e4).log_softmax(1)
    positive = same & ~own
    return -((picks * positive).sum(1) / positive.sum(1)).mean()


def _batches(
    examples: Sequence[AnsweredQuestion], draw: random.Random
) -> Iterator[Sequence[AnsweredQuestion]]:
    count = math.ceil(len(examples) / BATCH_PAIRS)
    while True:
        shuffled = draw.sample(examples, len(examples))
        yield from (shuffled[first::count] for first in range(count))


def _thinned(tokens: list[int], draw: random.Random) -> list[int]:
    inner = tokens[1:-1][:QUESTION_TOKENS]
    return [tokens[0], *(token for token in inner if draw.random() > DROPPED_TOKENS), tokens[-1]]


def _stretch(tokens: list[int], draw: random.Random) -> list[int]:
    inner = tokens[1:-1]
    first = draw.randrange(max(1, len(inner) - REPLY_TOKENS + 1))
    return [tokens[0], *inner[first : first + REPLY_TOKENS], tokens[-1]]
