import msgspec
import pytest

from eed_assist.demo.sample import MODEL
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.runtime import CPU, CUDA, OnnxSession
from tests.support import turns

CONTEXT = turns("Can you help me?")
EXEMPLARS = [(CONTEXT, "What is your order number?"), (CONTEXT, "Sorry to hear that.")]


def test_retrieval_weighs_the_exemplars_as_far_as_the_model_has_no_influence():
    generator = Generator(Bundle.open(MODEL))
    own = generator.begin(CONTEXT, EXEMPLARS).weights
    assert generator.begin(CONTEXT, EXEMPLARS, [3, 1], 0).weights == [0.75, 0.25]
    mixed = generator.begin(CONTEXT, EXEMPLARS, [3, 1], 1).weights
    assert mixed[0] == pytest.approx((own[0] + 0.75) / 2)


def test_the_weights_on_screen_steer_the_decoder():
    generator = Generator(Bundle.open(MODEL))
    first, second = (
        generator.begin(CONTEXT, EXEMPLARS, weights, 0).probabilities([])
        for weights in ([1, 0], [0, 1])
    )
    what, sorry = generator.tokenizer.first_tokens(["What", "Sorry"])
    assert first[what] > second[what]
    assert first[sorry] < second[sorry]


@pytest.mark.parametrize(("pairs", "influence"), [(300, 0), (5000, 0.5), (100_000, 1)])
def test_a_model_whose_influence_was_never_measured_gets_one_by_its_size(pairs, influence):
    manifest = msgspec.structs.replace(Bundle.open(MODEL).manifest, pairs=pairs, influence=None)
    assert manifest.influence_or_guess() == influence


def test_a_gpu_that_fails_at_its_first_run_is_left_for_the_cpu(monkeypatch):
    class WithoutCudnn(OnnxSession):
        def __init__(self, model, *, gpu=False):
            super().__init__(model)
            self.provider = CUDA if gpu else CPU

        def __call__(self, feed):
            if self.provider == CUDA:
                raise RuntimeError("libcudnn.so.9: cannot open shared object file")
            return super().__call__(feed)

    monkeypatch.setattr("eed_assist.generation.generator.cuda_driver", lambda: True)
    monkeypatch.setattr("eed_assist.generation.generator.OnnxSession", WithoutCudnn)
    generator = Generator(Bundle.open(MODEL))
    assert generator.provider == CPU
    assert generator.begin(CONTEXT, EXEMPLARS).replies()
