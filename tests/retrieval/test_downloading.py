"""Getting an encoder, from a hub that is a folder here."""

import hashlib
import shutil
import sys

import pytest

from eed_assist import encoders
from eed_assist.cli import encoders as offers
from eed_assist.errors import UserError
from eed_assist.retrieval.vectors.encoder import home_encoder
from eed_assist.retrieval.vectors.encoder_files import trainable_weights
from eed_assist.retrieval.vectors.hub import PRETRAINED, HubFiles, Pretrained, fetch
from eed_assist.settings import Home, shared_encoders
from tests.stand_in_encoder import stand_in_files, stand_in_weights
from tests.support import store

GERMAN = "Wo bleibt mein Paket?", "Das tut mir leid, ich schaue sofort für Sie nach, wo es ist."
ENGLISH = "Where is my parcel?", "I am sorry about that, and I will look where it is right away."


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The list of files that were asked for."""
    origin, asked = stand_in_weights(tmp_path / "hub"), []
    (origin / "model.onnx").write_bytes(stand_in_files()[0])

    def files(repository, *names):
        digests = {name: hashlib.sha256((origin / name).read_bytes()).hexdigest() for name in names}
        return HubFiles(repository, "pinned", 7, digests)

    def download(repository, name, *, revision, token):
        assert (revision, token) == ("pinned", False)
        asked.append(name)
        (tmp_path / repository).mkdir(exist_ok=True)
        return shutil.copy(origin / name, tmp_path / repository)

    weights = files("weights", "config.json", "model.safetensors", "tokenizer.json")
    english = Pretrained(files("onnx", "model.onnx", "tokenizer.json"), weights)
    monkeypatch.setitem(PRETRAINED, "english", english)
    monkeypatch.setitem(PRETRAINED, "multilingual", Pretrained(None, weights))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    for declined in shared_encoders().glob("declined-*"):
        declined.unlink()
    return asked


@pytest.fixture
def answer(monkeypatch):
    """Sits at a terminal and gives an answer. Returns the questions."""

    def answer(agreed):
        questions = []
        for stream in sys.stdin, sys.stderr:
            monkeypatch.setattr(stream, "isatty", lambda: True)
        monkeypatch.setattr("typer.confirm", lambda text, **_: questions.append(text) or agreed)
        return questions

    return answer


def test_one_download_serves_every_home_and_training(home, hub, tmp_path):
    assert encoders.download(home, None) == "The english sentence encoder is in use."
    assert trainable_weights(home_encoder(Home(tmp_path / "other")))


def test_an_agents_machine_gets_no_trainable_weights(home, hub, monkeypatch):
    monkeypatch.setattr(encoders, "can_train", lambda: False)
    encoders.download(home, None)
    assert "model.safetensors" not in hub
    with pytest.raises(UserError, match=r"\.\[train\]"):
        encoders.download(home, "multilingual")


def test_a_changed_file_is_refused(home, hub, tmp_path):
    (tmp_path / "hub" / "model.onnx").write_bytes(stand_in_files(1)[0])
    with pytest.raises(UserError, match="arrived changed"):
        encoders.download(home, None)
    assert home_encoder(home) is None


def test_each_home_gets_the_encoder_of_its_language(home, hub, tmp_path, capsys):
    german = Home(tmp_path / "german")
    store(home, *[ENGLISH] * 9, GERMAN)
    store(german, GERMAN, GERMAN)
    encoders.download(home, None)
    offers.offer_encoder(german, remind=True)
    assert "not in English" in capsys.readouterr().err
    encoders.download(german, None)
    assert [home_encoder(one).name for one in (home, german)] == ["english", "multilingual"]


def test_nothing_is_fetched_without_consent(home, hub, answer, capsys):
    offers.offer_encoder(home, remind=True)
    assert "eed-assist models download" in capsys.readouterr().err
    questions = answer(False)
    offers.offer_encoder(home)
    offers.offer_english_encoder()
    assert ["7 MB" in question for question in questions] == [True]
    assert not hub


def test_a_yes_fetches_only_what_was_offered(home, hub, answer):
    questions = answer(True)
    offers.offer_english_encoder()
    offers.offer_encoder(home)
    assert (len(questions), hub) == (1, ["model.onnx", "tokenizer.json"])
    offers.offer_weights(home)
    assert len(questions) == 2
    assert trainable_weights(home_encoder(home))


def test_a_failed_download_does_not_stop_the_command(home, hub, answer, tmp_path, capsys):
    answer(True)
    shutil.rmtree(tmp_path / "hub")
    offers.offer_encoder(home)
    assert "cannot be fetched" in capsys.readouterr().err


def test_a_folder_of_pytorch_weights_is_converted_for_this_home(home, tmp_path):
    encoders.download(home, str(stand_in_weights(tmp_path / "mine")))
    assert home_encoder(home).embed(["hello"]).shape == (1, 32)
    assert home_encoder(Home(tmp_path / "other")) is None


@pytest.mark.parametrize("damaged", ["model.onnx", "model.safetensors", "tokenizer.json"])
def test_a_folder_that_holds_no_working_encoder_changes_nothing(home, encoder, tmp_path, damaged):
    folder = stand_in_weights(tmp_path / "mine")
    (folder / damaged).write_text("cut off")
    with pytest.raises(UserError, match="mine"):
        encoders.download(home, str(folder))
    assert home_encoder(home).identity == encoder.identity


def test_the_pretrained_weights_give_the_published_onnx_models_vectors(real_encoder):
    from trainer.encoder.bert import Bert

    texts = ["Hi", "My parcel still is not here, and it has been two weeks."]
    model = Bert.load(fetch(PRETRAINED["english"].weights))
    ours = model.embed([real_encoder.tokens(text) for text in texts]).detach().numpy()
    assert (ours * real_encoder.embed(texts)).sum(1).min() > 0.98
