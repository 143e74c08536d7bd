"""Archives, large and broken files, limits, and outside readers."""

import gzip
import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eed_assist.errors import UserError
from eed_assist.importers import limits, readers
from eed_assist.importers.files import json_values
from eed_assist.importers.files.documents import Document
from eed_assist.importers.reading import Conversation, Reader

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def line(chat_id, text="Hi"):
    return json.dumps({"id": chat_id, "turns": [{"role": "customer", "text": text}]}) + "\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_broken_file_stores_nothing_and_spares_the_others(store, stored, write):
    found = store(write(line(1) + "{oops\n", "bad"), write(line(2), "good"))
    assert [chat.id for chat in stored()] == ["2"]
    assert "bad, line 2" in found.refused[0]


@pytest.mark.parametrize(
    "bad",
    [
        '{"id": 1, "tur',
        '{"turns": 5}',
        '{"other": 1}',
        "[" * 100_000,
        line(9, "x" * 100_001).strip(),
    ],
    ids=["cut", "shape", "stranger", "deep", "long"],
)
def test_a_broken_record_is_named_or_skipped(bad, read):
    text = f"{line(1)}\n{bad}\n{line(2)}"
    with pytest.raises(UserError, match=r"line 3.*--skip-broken"):
        read(text)
    assert [chat.id for chat in read(text, skip_broken=True)] == ["1", "2"]


def test_a_broken_first_line_can_be_skipped(read):
    assert len(read('{"id": 1, "tur\n' + line(2), skip_broken=True)) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (bytes(range(256)), "known format"),
        (b"Dear diary.", "known format"),
        (f"[\n{line(1)},", "line 3: it ends too early"),
        (b"[" * 100_000, "nested too deeply"),
        (gzip.compress(line(1).encode())[:-12], "damaged archive"),
        (zipped({"a": line(1)})[:-30], "damaged archive"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": line(1)})})})}), "too many archives"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.islower() else "",
)
def test_bad_files_get_their_cause(content, cause, read):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a": data})])
def test_an_archive_that_swells_is_refused(pack, read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACK_ALLOWANCE", 1000)
    with pytest.raises(UserError, match="times its size"):
        read(pack(line(1).encode() + b" " * 2_000_000))


def test_an_archives_other_files_are_passed_over(store, write):
    files = {
        "a.gz": gzip.compress(line(1).encode()),
        "README": "Hi.",
        "b.jpg": "",
        "__MACOSX/a": "",
    }
    found = store(write(zipped(files)))
    assert (found.stored.new, +found.left_out) == (1, {"files of no known format": 1})


def test_the_first_megabyte_may_end_inside_a_character(read):
    for shift in range(3):
        text = " " * shift + "".join(line(n).replace("Hi", "我" * 40_000) for n in range(10))
        assert {chat.turns[0].text for chat in read(text)} == {"我" * 40_000}


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@with_fixtures
@given(st.lists(VALUES, max_size=5), st.sampled_from([None, 1]), st.booleans())
def test_streaming_gives_the_records_whatever_the_window(monkeypatch, values, indent, wrapped):
    monkeypatch.setattr(json_values, "_WINDOW", 12)
    records = [{"id": at, "value": value} for at, value in enumerate(values)]
    whole = (
        {"before": "x" * 50, "data": {"pad": "x" * 50, "chats": records}} if wrapped else records
    )
    text = json.dumps(whole, indent=indent)
    found = list(json_values.streamed_values(Document("x", io.BytesIO(text.encode()), "utf-8")))
    assert [record for _, record in found] == records
    assert all("{" in text.split("\n")[number - 1] for number, _ in found)


def places(value):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in items:
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@settings(with_fixtures, max_examples=300)
@given(st.data())
def test_a_wrong_value_anywhere_is_read_or_refused(samples, read, data):
    paths = [p for p in sorted(samples.glob("*json*")) if "expected" not in p.name]
    text = data.draw(st.sampled_from(paths)).read_text(encoding="utf-8")
    record = json.JSONDecoder().raw_decode(text)[0]
    spots = list(places(record))
    holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    holder[key] = data.draw(st.sampled_from([None, 5, "\ud800x", [], [1], {"a": 1}, True, 1e300]))
    try:
        assert all(turn.text for chat in read(record) for turn in chat.turns)
    except UserError as error:
        assert "export" in str(error)


def test_an_outside_reader_registers_through_an_entry_point(read, monkeypatch, tmp_path):
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[eed_assist.readers]\nacme = builtins:ACME\n")

    def conversations(document, reading):
        yield Conversation("1", reading.messages([("agent", document.head[5:], None, None)]))

    reader = Reader("acme", "Acme", lambda document: document.head[:4] == "ACME", conversations)
    monkeypatch.setattr("builtins.ACME", reader, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(readers, "_installed", readers._installed.__wrapped__)
    assert [(chat.source, chat.turns[0].text) for chat in read("ACME Hi")] == [("acme", "Hi")]
