"""Time beam search beside the same model and search in eager PyTorch, one thread each.

    python benchmarks/decoding.py HELD_OUT.jsonl

It uses the current home, whose current model must have been trained there.
"""

import argparse
from pathlib import Path

import torch
from timing import row, sample_pairs, timed

from eed_assist.generation.beam import beam_search
from eed_assist.generation.bundle import current_bundle
from eed_assist.generation.generator import Generator
from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant
from trainer import checkpoints
from trainer.export import beam_step, tensor_feed
from trainer.models.presets import PRESETS
from trainer.session import build_model


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path)
    cases, home = sample_pairs(parser.parse_args().chats, 300), Home.locate()
    torch.set_num_threads(1)
    generator = Generator(current_bundle(home))
    manifest = generator.manifest
    model = build_model(PRESETS[manifest.preset], generator.tokenizer).eval()
    model.load_state_dict(checkpoints.load(checkpoints.weights_file(home, generator.bundle.name)))
    if hasattr(model, "embeddings"):  # the export computes this table once, so the baseline may
        table = model.embeddings()
        model.embeddings = lambda: table

    def step(tokens, parents, feed):
        beams = {"token": torch.from_numpy(tokens), "parent": torch.from_numpy(parents)}
        out = beam_step(model, feed | beams)
        state = {name: out[f"next_{name}"] for name in model.state}
        return out["best_scores"].numpy(), out["best_tokens"].numpy(), feed | state

    ours = eager = 0.0
    with Assistant(home) as assistant:
        for context in (pair.context for pair in cases):
            found = assistant.suggest(context).exemplars
            exemplars = [(assistant.past_chat(e.key).turns[: e.position], e.reply) for e in found]
            decoder = generator.begin(context, exemplars[: manifest.exemplars])
            feed = tensor_feed(generator.tokenizer, manifest, context, exemplars)
            feed |= model.read_context(feed["context"])
            feed |= model.read_exemplars(feed)
            ours += timed(decoder.replies)
            eager += timed(beam_search, step, feed, len(decoder.starts), manifest.turn_tokens - 1)
    row(f"beam search, {manifest.preset}", ours / len(cases), "eager PyTorch", eager / len(cases))


if __name__ == "__main__":
    main()
