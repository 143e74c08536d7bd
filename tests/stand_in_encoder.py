"""A sentence encoder of random vectors, which knows spellings and a few synonyms."""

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
