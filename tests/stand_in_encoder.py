"""A sentence encoder of random vectors, which knows spellings and a few synonyms."""

import json
from functools import cache
from itertools import product
from string import ascii_lowercase, digits

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SYNONYMS = [
    ("parcel", "package", "shipment"),
    ("refund", "reimbursement", "repayment"),
    ("broken", "damaged", "cracked"),
    ("late", "delayed", "overdue"),
    ("password", "passcode"),
    ("invoice", "bill"),
]


@cache
def stand_in_files(seed=0):
    """Its model and its tokenizer. Another seed gives another identity."""
    from onnx import TensorProto, helper, numpy_helper

    pieces = ["".join(p) for n in (1, 2) for p in product(ascii_lowercase + digits, repeat=n)]
    words = [word for group in SYNONYMS for word in group]
    tokens = ["[UNK]", "[CLS]", *words, *pieces, *(f"##{piece}" for piece in pieces)]
    vocabulary = {token: place for place, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 1)])

    table = np.random.default_rng(seed).normal(size=(len(tokens), 64)).astype(np.float32)
    table[:2] *= 0.01
    for group in SYNONYMS:
        table[[vocabulary[word] for word in group]] = 4 * table[vocabulary[group[0]]]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "stand-in",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [None, None, 64])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString(), tokenizer.to_str().encode()


def stand_in_weights(folder):
    """A folder with a tiny BERT of random weights, laid out as sentence-transformers does."""
    import torch
    from safetensors.torch import save_file

    tokenizer = stand_in_files()[1]
    size, words = 32, Tokenizer.from_buffer(tokenizer).get_vocab_size()
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "vocab_size": words,
        "hidden_size": size,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": size,
        "max_position_embeddings": 256,
        "type_vocab_size": 1,
        "layer_norm_eps": 1e-12,
    }
    draw, layer = torch.Generator().manual_seed(0), "encoder.layer.0"
    weights = {
        f"embeddings.{name}_embeddings.weight": scale * torch.randn(rows, size, generator=draw)
        for name, rows, scale in (("word", words, 1), ("position", 256, 0.01), ("token_type", 1, 0))
    }
    for name in "embeddings", f"{layer}.attention.output", f"{layer}.output":
        weights[f"{name}.LayerNorm.weight"] = torch.ones(size)
        weights[f"{name}.LayerNorm.bias"] = torch.zeros(size)
    attention = [f"attention.self.{name}" for name in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = 0.02 * torch.randn(size, size, generator=draw)
        weights[f"{layer}.{name}.bias"] = torch.zeros(size)
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_bytes(tokenizer)
    return folder
