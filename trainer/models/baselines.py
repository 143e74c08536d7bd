"""Two of the paper's baselines, as changes to HRED, which is `PaperModel` without exemplars."""

import torch
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from eed_assist.generation.tokenizer import AGENT, PAD
from trainer.models.base import Loss, Tensors
from trainer.models.layers import Linear
from trainer.models.paper import ContextEncoder, PaperModel, UtteranceEncoder
from trainer.models.presets import Preset

WORD_DROPOUT = 0.25  # the share of the decoder's inputs that is hidden, as in Serban et al. (2017)
KL_ANNEALING = 1 / 3  # the share of a run over which the KL term's weight rises from 0 to 1
NOISE_ROWS = 251  # stored draws from a standard normal, of which each chat is served one


class FlatContextEncoder(UtteranceEncoder):
    """One LSTM over the tokens of all the context's turns in a row."""

    def forward(self, tokens: Tensor) -> Tensor:
        """[rows, turns, tokens] -> [rows, hidden]"""
        tokens = tokens.flatten(1)
        if torch.jit.is_tracing():  # a graph reads one chat, so its padding can simply be dropped
            return super().forward(tokens[0][tokens[0] != PAD][None])
        padding_last = (tokens == PAD).byte().argsort(dim=1, stable=True)
        return super().forward(tokens.gather(1, padding_last))


class LstmModel(PaperModel):
    """A plain encoder-decoder, with no hierarchy of words and turns."""

    context_encoder_type = FlatContextEncoder


class DiagonalGaussian(nn.Sequential):
    """Two tanh layers that give the mean and the standard deviation of the latent variable."""

    def __init__(self, inputs: int, size: int) -> None:
        layers = Linear(inputs, size), nn.Tanh(), Linear(size, size), nn.Tanh()
        super().__init__(*layers, Linear(size, 2 * size))

    def forward(self, input: Tensor) -> Normal:
        mean, spread = super().forward(input).float().chunk(2, 1)
        # Serban et al. scale the variance by 0.1, which keeps early training stable.
        return Normal(mean, (0.1 * functional.softplus(spread) + 1e-6).sqrt(), validate_args=False)


class VhredModel(PaperModel):
    """HRED whose decoder also reads a Gaussian latent variable (Serban et al., 2017).

    Training draws it from a posterior that has seen the reply, and serving from the prior.
    """

    context_encoder: ContextEncoder
    noise: Tensor

    def __init__(self, preset: Preset, vocabulary: int) -> None:
        super().__init__(preset, vocabulary)
        self.prior = DiagonalGaussian(preset.hidden, preset.latent)
        self.posterior = DiagonalGaussian(2 * preset.hidden, preset.latent)
        self.register_buffer("noise", torch.randn(NOISE_ROWS, preset.latent))
        self.kl_weight = 1.0

    def regularise(self, done: float, epochs: float, turns: int) -> None:
        """With the full KL weight from the start, the decoder learns to ignore the variable."""
        self.kl_weight = min(1, done / KL_ANNEALING)

    def decoder_inputs(self, tokens: Tensor) -> Tensor:
        """Word dropout makes the decoder rely on the variable. PAD stands for an unknown word."""
        if self.training:
            dropped = torch.rand(tokens.shape, device=tokens.device) < WORD_DROPOUT
            tokens = tokens.masked_fill(dropped & (tokens != AGENT), PAD)
        return super().decoder_inputs(tokens)

    def forward(self, batch: Tensors) -> Loss:
        """The negative evidence lower bound per token. Early stopping sees it without annealing."""
        target, summary = batch["target"], self.context_encoder(batch["context"])
        posterior = self.posterior(torch.cat([summary, self.context_encoder.words(target)], 1))
        state = self.first_state(torch.cat([summary, posterior.rsample()], 1), None)
        tokens = (target[:, 1:] != PAD).sum()
        nll = -self.log_likelihoods(state, target).sum() / tokens
        kl = kl_divergence(posterior, self.prior(summary)).sum() / tokens
        return Loss(nll + self.kl_weight * kl, (nll + kl).detach())

    def read_context(self, context: Tensor) -> Tensors:
        """The chat's tokens pick the draw, so that the same chat always gets the same replies."""
        summary = super().read_context(context)["summary"]
        prior, noise = self.prior(summary), self.noise[context.sum()[None] % NOISE_ROWS]
        return {"summary": torch.cat([summary, prior.loc + prior.scale * noise], 1)}
