import gzip
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.article import Article, Section
from eed_assist.articles.readers import COLLECTIONS, PAGES
from eed_assist.errors import UserError
from eed_assist.retrieval.articles.passages import MAX_CHARS, passages
from eed_assist.sentences import sentence_pieces
from tests.articles import support
from tests.articles.support import SECTIONS, outline, read, read_path


@pytest.mark.parametrize("kind", ["md", "txt", "html", "docx", "pdf"])
@pytest.mark.parametrize("zipped", [False, True])
def test_each_format_gives_the_same_article(tmp_path, kind, zipped):
    path = tmp_path / f"page.{kind}"
    if text := {"md": support.MARKDOWN, "txt": support.TEXT, "html": support.HTML}.get(kind):
        path.write_text(text, newline="\r\n")
    else:
        {"docx": support.write_docx, "pdf": support.write_pdf}[kind](path)
    if zipped:
        with zipfile.ZipFile(tmp_path / "help.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, path.name)
        path = tmp_path / "help.zip"
    (article,) = read_path(path)
    assert (article.title, outline(article)) == ("Returns", SECTIONS)
    assert article.url == "https://shop.example/help/returns" * (kind == "html")


def test_a_help_centres_page_keeps_its_body_alone():
    (article,) = read(
        "page.html",
        """<h1>Shop help</h1><main><div>Articles in this section</div><article><h1>Fees</h1>
        <div class="article-body"><table><tr><th>Plan<th>Price<tr><td>Basic<td>$5</table>
        <details><summary>Can I pause?</summary><p>Yes, for a month.</p></details>
        <h3><button>Can I leave?</button></h3><div class="collapse" hidden>Any time.</div>
        <ul><li>By <a href="mailto:a%40shop.example">mail</a><ul><li>Free</li></ul></li></ul>
        <a href="javascript:go()">Go</a><p>Next: <a rel="next" href="/b">Tax</a></p></div>
        <div>Was this helpful?</div></article></main>""",
    )
    assert (article.title, outline(article)) == (
        "Fees",
        [
            ("", "- Basic – Price: $5"),
            ("Can I pause?", "Yes, for a month."),
            ("Can I leave?", "Any time.\n\n- By mail (a@shop.example)\n  - Free\n\nGo"),
        ],
    )


def test_no_break_spaces_and_colour_codes_hide_no_heading():
    (article,) = read("a.md", support.MARKDOWN.replace("## ", "\x1b[1m##\xa0"))
    assert outline(article) == SECTIONS


def test_front_matter_gives_title_address_and_marks():
    top = "---\ntitle: 'Keys: SSH'\nurl: https://a.example/k\n{}: true\n---\nRun ssh <host>."
    (article,) = read("k.md", top.format("internal"))
    assert article == Article(
        "", "Keys: SSH", (Section("", "Run ssh <host>."),), "https://a.example/k", True
    )
    assert not read("k.md", top.format("draft"))[0].sections


def test_questions_in_plain_text_are_headings():
    (article,) = read("faq.txt", "Q: Is it free?\nA: Yes.\nQ: Where are you?\nA: In Leeds.")
    assert (article.title, outline(article)) == (
        "Faq",
        [("Is it free?", "Yes."), ("Where are you?", "In Leeds.")],
    )


ROWS = [
    ["Question", "Answer", "Link", "Status"],
    ["Is it free?", "No; it costs $4.50,\nor €4.", "https://a.example/1", "published"],
    ["<b>Where?</b>", "<p>In <b>Leeds</b>.</p>", "", ""],
    ["Next year?", "Prices rise.", "", "draft"],
]


def test_tables_and_json_agree(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our FAQ"], [], *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "faq.xlsx")
    lines = "\n".join(";".join(f'"{cell}"' for cell in row) for row in ROWS)
    (tmp_path / "faq.csv").write_text(f"Our FAQ\n{lines}", "utf-16")
    records = (dict(zip(("title", "text", "url", "state"), row, strict=True)) for row in ROWS[1:])
    plain = support.write_lines(tmp_path / "plain.jsonl", *records)
    (tmp_path / "faq.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    for name in "faq.xlsx", "faq.csv", "faq.jsonl.gz":
        assert [(one.title, one.text, one.url) for one in read_path(tmp_path / name)] == [
            tuple(ROWS[1][:3]),
            ("Where?", "In Leeds.", ""),
            ("Next year?", "", ""),
        ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.7 cut", "damaged"),
        ("a.docx", b"not a zip", "damaged"),
        ("a.md", b"\x00\x01\xff\xfe\x00", "not text"),
        ("a.md", "---\ntitle: [\n---\nHi", "not YAML"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "te', "line 2"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"turns": []}', 'line 2: it has no "text"'),
        ("a.csv", "when,who\n1,2", "names its columns"),
        ("a.csv", "question,answer\nWhy?,Because, we say so", "line 2"),
        ("a.html", "<div>" * 3000 + "deep", "nested"),
        ("a.rtf", "{\\rtf1}", "not Markdown"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_scan_is_named(tmp_path):
    support.write_pdf(tmp_path / "scan.pdf", scan=True)
    with pytest.raises(UserError, match=r"scan\.pdf.*no text"):
        read_path(tmp_path / "scan.pdf")


PIECES = ["<p>", "<ul>", "<li>", "<table>", "<tr>", "<th>", "<b>", "<h1>", "<a href='//['>", "<br>"]
PIECES += ["# ", "\n", "\n\n", "---\n", "Q: ", "word ", "?", ",", '"', "\x1b[1m", "q,a\n", "{", "é"]


@given(st.sampled_from(sorted(PAGES | COLLECTIONS)), st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_file_is_read_or_refused(kind, content):
    with suppress(UserError):
        assert all("\x1b" not in one.title + one.text for one in read(f"a{kind}", content))


@given(st.lists(st.sampled_from(["word " * 60, "x" * 700, "End. ", "好。", "\n", "\n\n", "So:\n"])))
def test_passages_are_short_and_lose_nothing(parts):
    text = "".join(parts)
    found = [one.text for one in passages(Article("a", "", (Section("", text),)))]
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(one) <= 2 * MAX_CHARS for one in found)
    assert "".join(sentence_pieces(text)) == text


def test_a_poll_is_left_out_but_a_question_with_its_answer_is_not():
    (article,) = read(
        "page.html",
        """<main><h1>Fees</h1><p>Need more? Ask us.</p>
        <div><span>Did this help?</span> <button>Yes</button><button>No</button></div></main>""",
    )
    assert outline(article) == [("", "Need more? Ask us.")]
