import numpy as np
import pytest

from eed_assist.errors import UserError
from eed_assist.retrieval.vectors.encoder import MODEL, Encoder, home_encoder
from eed_assist.retrieval.vectors.encoder_files import install_encoder
from tests.stand_in_encoder import stand_in_files


def test_a_home_has_no_encoder_until_one_is_fetched(home):
    assert home_encoder(home) is None


def test_a_homes_own_encoder_goes_before_the_shared_one(home, encoder):
    assert home_encoder(home).identity == encoder.identity
    own = install_encoder(home.encoders, "own", *stand_in_files(1))
    assert home_encoder(home).identity == own.identity != encoder.identity


def test_any_text_gets_a_unit_vector(encoder):
    vectors = encoder.embed(["", "my parcel", "my package", "word " * 50_000, "", "a refund"])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[1] @ vectors[2] > 0.99 > 0.5 > vectors[1] @ vectors[5]
    assert encoder.embed([]).shape == (0, encoder.dimensions)


def test_changed_weights_are_refused(encoder):
    (encoder.folder / MODEL).write_bytes(stand_in_files(1)[0])
    with pytest.raises(UserError, match="models download"):
        Encoder(encoder.folder).embed(["hello"])


def test_the_pretrained_encoder_knows_meaning_whatever_shares_the_call(real_encoder):
    texts = ["my parcel still isnt here", "The delivery has not arrived.", "How do I pay by card?"]
    vectors = real_encoder.embed(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert np.array_equal(vectors[0], real_encoder.embed_one(texts[0]))
