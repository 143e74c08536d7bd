"""A pack that is damaged, too new or out of bounds changes nothing."""

import hashlib
import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper

from eed_assist.errors import UserError
from eed_assist.packs import packfile
from eed_assist.packs.installing import install_pack
from eed_assist.packs.model_validation import check_graph
from tests.team.support import graph, rows, unpacked


def repacked(source, target, changes=(), **contents):
    """The pack with some files changed, and every checksum made to fit."""
    files = unpacked(source) | dict(changes)
    listed = json.loads(files.pop("pack.json"))

    def checksums(start):
        names = (name for name in files if name.startswith(start))
        return {name.removeprefix(start): hashlib.sha256(files[name]).hexdigest() for name in names}

    manifest = json.loads(files.pop("model/manifest.json")) | {"files": checksums("model/")}
    files["model/manifest.json"] = json.dumps(manifest).encode()
    files["pack.json"] = json.dumps(listed | {"files": checksums("")} | contents).encode()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return target


def external(nested=False):
    tensor = TensorProto(name="weights", data_type=TensorProto.FLOAT, dims=[1])
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    model = graph([], [], [])
    if nested:
        inner = graph([helper.make_node("Constant", [], ["x"], value=tensor)], [], []).graph
        model.graph.node.append(helper.make_node("If", ["c"], ["x"], then_branch=inner))
    else:
        model.graph.initializer.append(tensor)
    return model.SerializeToString()


def pickled():
    np.savez(data := io.BytesIO(), ids=np.array([{}], object))
    return data.getvalue()


def test_repacking_alone_does_no_harm(home, first_pack, path):
    assert install_pack(home, repacked(first_pack, path)).contents.chats == 20


@pytest.mark.parametrize(
    ("changes", "contents", "cause"),
    [
        ({}, {"format": packfile.FORMAT + 1, "chats": "other"}, "newer eed-assist"),
        ({}, {"masker": 10_000}, "newer eed-assist"),
        ({}, {"model": "../first"}, "model"),
        ({}, {"model": "CURRENT"}, "model"),
        ({}, {"files": {}}, "not those that it lists"),
        ({"../outside.json": b"{}"}, {}, "does not belong"),
        ({"model/../outside.json": b"{}"}, {}, "does not belong"),
        ({"erased.jsonl": b'{"type": "chat"}'}, {}, "damaged"),
        ({"encoder/model.onnx": external()}, {"encoder": "english"}, "another file"),
        ({"model/run.py": b""}, {}, "does not belong"),
        ({"model/step.onnx": external()}, {}, "another file"),
        ({"model/step.onnx": external(nested=True)}, {}, "another file"),
        ({"model/step.onnx": b"<html>"}, {}, "not ONNX"),
        ({"model/step.onnx": b""}, {}, "does not run"),
        ({"model/replies.npz": pickled()}, {}, "allow_pickle"),
        ({"lexicon.json": b"[]"}, {}, "masking rules"),
        ({"rules.jsonl": b'{"kind": "hide", "text": "("}\n'}, {}, "masking rules"),
        ({"rules.jsonl": b'{"kind": "run", "text": ""}\n'}, {}, "kind"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pack_is_refused_before_the_home_is_touched(
    home, first_pack, path, changes, contents, cause
):
    with pytest.raises(UserError, match=cause):
        install_pack(home, repacked(first_pack, path, changes, **contents))
    assert not home.path.exists()


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"ANY_GROWTH_UP_TO": 1000, "MAX_GROWTH": 2}, "far more than its size"),
        ({"MAX_MODEL_FILE": 1000}, "too large"),
        ({"MAX_LINE": 50}, "truncated"),
    ],
)
def test_sizes_are_bounded(home, first_pack, monkeypatch, limits, cause):
    for name, value in limits.items():
        monkeypatch.setattr(packfile, name, value)
    with pytest.raises(UserError, match=cause):
        install_pack(home, first_pack)


def test_a_bad_chat_late_in_the_file_leaves_the_installed_pack(home, first_pack, path):
    install_pack(home, first_pack)
    before = rows(home, "SELECT * FROM chats"), rows(home, "SELECT * FROM meta")
    line = '{"key": %d, "turns": [{"role": "agent", "text": "Hi"}]}\n'
    chats = "".join(line % key for key in [*range(900), 5]).encode()
    with pytest.raises(UserError, match="out of order"):
        install_pack(home, repacked(first_pack, path, {"chats.jsonl": chats}))
    assert (rows(home, "SELECT * FROM chats"), rows(home, "SELECT * FROM meta")) == before


def test_a_changed_file_fails_its_checksum(home, first_pack, path):
    listed = json.loads(unpacked(first_pack)["pack.json"])["files"]
    with pytest.raises(UserError, match=r"chats\.jsonl has changed"):
        install_pack(home, repacked(first_pack, path, {"chats.jsonl": b""}, files=listed))


def test_any_damage_is_refused_or_harmless(first_pack, path):
    whole, files = first_pack.read_bytes(), unpacked(first_pack)
    # The archive's directory is at its end, and is where a byte can do the strangest things.
    for place in [*range(0, len(whole), 211), *range(len(whole) - 800, len(whole), 3)]:
        flipped = whole[:place] + bytes([whole[place] ^ 0xA5]) + whole[place + 1 :]
        for data in flipped, whole[:place]:
            path.write_bytes(data)
            with suppress(UserError), packfile.opened(path) as pack:
                assert {name: pack.read(name) for name in files} == files


@given(st.binary(max_size=30))
def test_no_bytes_before_a_graph_hide_its_external_data(noise):
    from google.protobuf.message import DecodeError
    from onnx import load_from_string

    data = noise + external()
    try:
        check_graph(data)
    except ValueError:
        return
    with suppress(DecodeError):
        assert not any(t.external_data for t in load_from_string(data).graph.initializer)
