import copy as copying
from collections import Counter

import onnx
import pytest
import torch

from eed_assist.errors import UserError
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.runtime import CUDA, cuda_driver
from tests.faults.homes import copy
from tests.support import turns
from tests.trainer.support import TINY, fitted
from trainer.export import check

CONTEXT = turns("Hi, where is my order?", "What is the order number?", "No idea, sorry")
EXEMPLARS = [(CONTEXT[:1], "Let me look."), (CONTEXT, "No problem. What is your e-mail?")]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(scope="module", params=TINY, ids=lambda preset: preset.name)
def exported(request, base, tmp_path_factory):
    home = copy(base, tmp_path_factory.mktemp("export"))
    session = fitted(home, request.param, 60)
    return session.trainer.best, session.export(home.path / "bundle")


def decode(generator):
    return generator.begin(CONTEXT, EXEMPLARS[: generator.manifest.exemplars]).replies()


def test_onnx_matches_its_own_model_and_no_other(exported):
    model, bundle = exported
    check(model, bundle)
    other = copying.deepcopy(model)
    other.decoder.weight_hh_l0.mul_(0.5)
    with pytest.raises(UserError, match="differs"):
        check(other, bundle)


def test_state_kept_by_io_binding_gives_the_same_replies(exported):
    generator = Generator(exported[1], exact=True)
    plain = decode(generator)
    generator.step.bound = True
    assert plain
    assert decode(generator) == plain


def test_a_changed_file_is_named(exported, home):
    bundle = exported[1].install(home)
    (bundle.folder / "tokenizer.json").write_text("{}")
    with pytest.raises(UserError, match=r"damaged \(tokenizer.json"):
        Generator(Bundle.open(bundle.folder))


def test_a_bundle_names_no_path(exported):
    assert not any(b"site-packages" in path.read_bytes() for path in exported[1].folder.iterdir())


@needs_gpu
def test_a_model_from_the_gpu_runs_on_the_cpu(exported):
    model, bundle = exported
    assert next(model.parameters()).is_cuda
    assert decode(Generator(bundle, gpu=False))


@needs_gpu
@pytest.mark.skipif(not cuda_driver(), reason="needs ONNX Runtime's CUDA build")
def test_the_gpu_serves_what_the_cpu_does(exported):
    served = Generator(exported[1])
    assert served.provider == CUDA
    assert decode(served)[0].text == decode(Generator(exported[1], gpu=False, exact=True))[0].text


def test_no_weight_that_older_quantisers_transpose_in_place_is_shared(exported):
    nodes = onnx.load(exported[1].folder / "step.onnx").graph.node
    readers = Counter(name for node in nodes for name in node.input)
    assert {readers[node.input[1]] for node in nodes if node.op_type == "Gemm"} == {1}
