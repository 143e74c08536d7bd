"""The LSTM and VHRED baselines. test_export.py compares their graphs with PyTorch."""

from itertools import product

import pytest
import torch
from msgspec.structs import replace

from eed_assist.generation.tokenizer import AGENT, CUSTOMER, END, PAD
from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant
from tests.faults.homes import copy
from tests.support import store, turns
from tests.team.support import command
from tests.trainer.support import TINY
from trainer.models.baselines import KL_ANNEALING, WORD_DROPOUT, LstmModel, VhredModel

LSTM, VHRED = TINY[3:]
PLACES = {"hammer": "shed", "kettle": "kitchen", "ladder": "garage", "umbrella": "porch"}
FILLERS = ["".join(letters) for letters in product("bdfgk", "aeiou", "lm")]
BATCH = {
    "context": torch.tensor([[[CUSTOMER, 7, END, PAD], [AGENT, 8, 9, END]]]),
    "target": torch.tensor([[AGENT, 10, 11, END]]),
}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """The last reply says where the thing is kept that the customer names."""
    home = Home(tmp_path_factory.mktemp("toy"))
    chats = product(PLACES.items(), FILLERS)
    store(home, *((filler, "what", thing, place) for (thing, place), filler in chats))
    return home


@pytest.mark.parametrize("preset", [LSTM, VHRED], ids=lambda preset: preset.name)
def test_the_command_teaches_it_a_reply_for_each_thing(toy, home, preset):
    copy(toy, home.path)
    code, _ = command(home, "train", "--preset", preset.name, "--steps", 150, "--use")
    assert code == 0
    with Assistant(home) as assistant:
        answers = [assistant.suggest(turns("bil", "what", one), source="model") for one in PLACES]
    firsts = [(answer.suggestions[0].text, answer.suggestions[0].source) for answer in answers]
    assert firsts == [(place, "model") for place in PLACES.values()]


def test_the_lstm_reads_the_turns_as_one_sequence_without_their_padding():
    encoder = LstmModel(LSTM, 20).eval().context_encoder
    joined = torch.tensor([[[CUSTOMER, 7, END, AGENT, 8, 9, END]]])
    torch.testing.assert_close(encoder(BATCH["context"]), encoder(joined))


def test_the_kl_term_is_annealed_in_training_and_whole_in_validation():
    def loss(done):
        torch.manual_seed(0)
        model.regularise(done, 0, 0)
        return model(BATCH)

    model = VhredModel(VHRED, 20)
    start, half, whole, end = map(loss, (0, KL_ANNEALING / 2, KL_ANNEALING, 1))
    assert start.total < half.total < whole.total == end.total == start.monitored
    torch.testing.assert_close(half.total, (start.total + whole.total) / 2)


def test_words_are_hidden_from_the_decoder_in_training_only():
    def hidden_share(token):
        inputs = model.decoder_inputs(torch.full((4000,), token))
        return float((inputs == model.embedding.weight[PAD]).all(1).float().mean())

    torch.manual_seed(0)
    model = VhredModel(replace(VHRED, dropout=0.0), 20)
    assert hidden_share(7) == pytest.approx(WORD_DROPOUT, abs=0.03)
    assert hidden_share(AGENT) == 0
    model.eval()
    assert hidden_share(7) == 0


def test_vhred_serves_a_draw_from_its_prior_that_depends_on_the_chat_alone():
    def draw(context):
        read = model.read_context(context)["summary"]
        summary, latent = read.split([VHRED.hidden, VHRED.latent], 1)
        prior = model.prior(summary)
        return (latent - prior.loc) / prior.scale

    torch.manual_seed(0)
    model, context = VhredModel(VHRED, 20).eval().requires_grad_(False), BATCH["context"][0]
    assert torch.equal(draw(context), draw(context))
    assert not torch.allclose(draw(context), draw(context[:1]), atol=0.1)
    assert float(draw(context).std()) == pytest.approx(1, abs=0.25)
