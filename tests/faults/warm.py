"""What the parent of every forked command has loaded already, so that a fork starts on its work."""

import contextlib
import gc
import importlib
import os
import pkgutil

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not fork
os.environ["CUDA_VISIBLE_DEVICES"] = ""  # nor does CUDA

import msgspec

import eed_assist
from eed_assist.demo.sample import chats
from eed_assist.language.identification import language_of
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.masker import Masker
from eed_assist.runtime import onnxruntime
from trainer.models.presets import PRESETS

PRESETS["tiny"] = msgspec.structs.replace(
    PRESETS["small"], name="tiny", vocabulary=400, embedding=16, hidden=32, batch_turns=60
)

onnxruntime()
for module in pkgutil.walk_packages(eed_assist.__path__, "eed_assist."):
    if not module.name.startswith(("eed_assist.tui", "eed_assist.__main__")):
        importlib.import_module(module.name)
for name in (
    "trainer.pipeline",
    "torch._dynamo",
    "onnxruntime.quantization",
    "rich.progress",
    "pytest",
):
    with contextlib.suppress(ImportError):
        importlib.import_module(name)

sample = next(chats())
language_of(Masker(learn(lambda: [sample])).mask(sample.turns))
gc.freeze()
