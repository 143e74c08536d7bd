import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.errors import UserError
from eed_assist.evaluation.paper import PaperMetrics
from eed_assist.evaluation.references import VectorsFile, WordList, words

VECTORS = {"Up": (9, 9), "up": (0, 2), "right": (1, 0), "left": (-3, 0)}
TEXT = "".join(f"{word} {x} {y}\n" for word, (x, y) in VECTORS.items()).encode()
PACKED = b"4 2\n" + b"".join(
    f"{word} ".encode() + np.array(vector, "<f4").tobytes() + b"\n"
    for word, vector in VECTORS.items()
)


@pytest.fixture
def file(tmp_path):
    def file(content, name="given.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


def measured(paper, *pairs):
    real, said = zip(*pairs, strict=True)
    (row,) = paper.measure(range(len(pairs)), real, [said])
    return {name: getattr(figure, "value", figure) for name, figure in row.items()}


def test_tags_are_found_by_words_and_phrases_in_any_script(file):
    tags = WordList(file("\ufeffInstall: set up, installed\r\n\napt-get\n退款\n")).tags
    assert tags(words("Set up APT-GET, 请退款")) == {"install", "apt-get", "退款"}
    assert tags(words("upset, set it up")) == set()


def test_a_reference_with_no_tag_is_skipped_for_activities_only(file):
    tags = WordList(file("a\nb\nc\n"))
    row = measured(
        PaperMetrics(activities=tags, entities=tags), ("a b", "a"), ("a", "c"), ("x", "a")
    )
    assert [row[f"activity_{n}"] for n in ("p", "r", "f1")] == [0.5, 0.25, 0.3333]
    assert [row[f"entity_{n}"] for n in ("p", "r", "f1")] == [0.3333, 0.1667, 0.2222]


def test_tense_compares_sets_and_cmd_compares_presence(file):
    paper = PaperMetrics(
        tenses=WordList(file("past: was\nfuture: will\n")), commands=WordList(file("ls\ncd", "c"))
    )
    row = measured(paper, ("was ls", "was cd"), ("was", "was will"), ("ls", "no"), ("was", "will"))
    assert (row["tense"], row["cmd"]) == (0.5, 0.75)


def test_distinct_counts_different_ngrams():
    row = measured(PaperMetrics(), ("x", "a b a b"), ("x", "b c"))
    assert row == {"distinct-1": 3, "distinct-2": 3, "distinct-3": 2}


def test_the_embedding_metrics_use_cosines_and_drop_unknown_words(file):
    paper = PaperMetrics(vectors=VectorsFile(file(TEXT)))
    row = measured(paper, ("up right left what", "right up"), ("unknown", "up"))
    assert row["emb_average"] == pytest.approx(2 / (8 * 5) ** 0.5, abs=1e-4)
    assert row["emb_greedy"] == pytest.approx((2 / 3 + 1) / 2, abs=1e-4)
    assert row["emb_extrema"] == pytest.approx(1 / (13 * 5) ** 0.5, abs=1e-4)
    assert measured(paper, ("up", "unknown"))["emb_average"] == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", TEXT + b"up . . 7 7\n"),
        ("fasttext.vec", b"4 2\n" + TEXT.replace(b"\n", b" \r\n")),
        ("glove.txt.gz", gzip.compress(TEXT)),
        ("word2vec.bin", PACKED),
        ("word2vec.bin.gz", gzip.compress(PACKED)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_vectors_format_gives_the_wanted_words(file, name, content):
    found = VectorsFile(file(content, name)).read({"up", "left", "down"})
    assert {word: tuple(vector) for word, vector in found.items()} == {
        "up": (0, 2),
        "left": (-3, 0),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a", ""),
        ("a", "some words\n"),
        ("a", "up 1 2\nleft 1\n"),
        ("a", "up nan 1"),
        ("a.gz", "up 1"),
    ],
)
def test_a_file_that_holds_no_vectors_is_refused_at_once(file, name, content):
    with pytest.raises(UserError, match="word vectors"):
        VectorsFile(file(content, name))


@pytest.mark.parametrize("content", [b"", b" \n:\n", b"\xff\xfe"])
def test_a_word_list_without_words_is_refused(file, content):
    with pytest.raises(UserError):
        WordList(file(content))


@given(st.sampled_from([("a.txt", TEXT), ("a.bin", PACKED)]), st.integers(0, 60), st.binary())
def test_damaged_vectors_are_refused_or_read_whole(tmp_path_factory, sound, cut, junk):
    path = tmp_path_factory.getbasetemp() / sound[0]
    path.write_bytes(sound[1][:cut] + junk)
    with suppress(UserError):
        found = VectorsFile(path).read(set(VECTORS))
        assert len({len(vector) for vector in found.values()}) <= 1
