import gzip
import json
import zipfile
from pathlib import Path

import pytest

SAMPLES = sorted(
    path for path in (Path(__file__).parent / "samples").iterdir() if "expected" not in path.name
)
AGENTS = ("Fernwick Support",)
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)


def plain(chats):
    return [
        {"id": chat.id, "turns": [{"role": turn.role, "text": turn.text} for turn in chat.turns]}
        for chat in chats
    ]


def expected(path):
    return list(map(json.loads, path.with_suffix(".expected.jsonl").read_bytes().splitlines()))


@each_sample
def test_it_exports_as_expected_and_a_second_import_changes_nothing(path, store, stored):
    store(path, agents=AGENTS)
    first = stored()
    assert plain(first) == expected(path)
    again = store(path, agents=AGENTS).stored
    assert (again.new, again.updated, again.unchanged) == (0, 0, len(first))
    assert stored() == first


@each_sample
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_the_same_when_windows_saved_it(path, encoding, read, write, tmp_path):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    else:
        files = {path.name: path.read_bytes()}
    for name, data in files.items():
        text = data.decode().replace("\r\n", "\n").replace("\n", "\r\n")
        write(gzip.compress(text.encode(encoding)), f"folder/{name}.gz")
    assert plain(read(tmp_path / "folder", agents=AGENTS)) == expected(path)


@pytest.mark.parametrize("path", [p for p in SAMPLES if p.suffix in (".jsonl", ".ndjson")])
@pytest.mark.parametrize(
    "pack",
    [
        lambda records: json.dumps(records, indent=2),
        lambda records: json.dumps({"count": 2, "data": records}),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
        lambda records: "\n".join(json.dumps({"stream": "s", "data": r}) for r in records),
    ],
)
def test_records_may_be_packed_in_any_way(path, pack, read):
    records = list(map(json.loads, path.read_bytes().splitlines()))
    assert plain(read(pack(records))) == expected(path)


def test_the_same_words_from_different_helpdesks_stay_apart(store, stored):
    different = [path for path in SAMPLES if path.stem != "whatsapp_android_de"]
    store(*different, agents=AGENTS)
    assert len(stored()) == sum(len(expected(path)) for path in different)
    assert not any("INTERNAL" in turn.text for chat in stored() for turn in chat.turns)
