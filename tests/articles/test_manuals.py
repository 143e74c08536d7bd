"""The habits of software manuals: banners, prefaces, keys to pictures and lists of questions."""

import pytest
from fpdf import FPDF

from tests.articles.support import OPENING, outline, read, read_path

STEPS = "<ol><li>Print it.</li><li>Post it.</li></ol>"


@pytest.mark.parametrize(
    ("body", "sections"),
    [
        ("<p>This section describes returns.</p><h2>Fees</h2><p>None.</p>", [("Fees", "None.")]),
        ("<p>Call us. This page explains why.</p>", [("", "Call us.")]),
        ("<p>This page covers stays of 7 days.</p>", [("", "This page covers stays of 7 days.")]),
        ("<p>Yes.</p><h2>Fees</h2><p>See Prices for more information.</p>", [("", "Yes.")]),
        (
            "<p>There are several reasons for it. This topic explains them.</p>",
            [("", "There are several reasons for it.")],
        ),
        ("<p>Press New <b>(A)</b>, then wait.</p><img src=a>", [("", "Press New, then wait.")]),
        ("<p>Clause <b>(A)</b> holds.</p>", [("", "Clause (A) holds.")]),
        ("<p>Yes.</p><div class=longdesc-link>[<a href=d.html>D</a>]</div>", [("", "Yes.")]),
        ("<p>Yes.</p><p>Fig. 3 – The nut</p>", [("", "Yes.")]),
        (
            "<p>Yes.</p><div><a href=b.html><span>Fees</span><span>All</span></a></div>",
            [("", "Yes.")],
        ),
        (
            f"<p>It is free.</p><h2>To return it:</h2>{STEPS}",
            [("", "It is free.\n\nTo return it:\n\n1. Print it.\n2. Post it.")],
        ),
        (
            "<dl><dt>It is slow.<dd>Wait.<dt>It is loud.<dd>Oil it.</dl>",
            [("It is slow.", "Wait."), ("It is loud.", "Oil it.")],
        ),
    ],
)
def test_a_page_keeps_its_answers_and_nothing_else(body, sections):
    page = f"<title>Manual</title><div>Acme User manual</div><h1>Returns</h1>{body}"
    (article,) = read("a.html", page)
    assert (article.title, outline(article)) == ("Returns", sections)


def test_a_banner_for_staff_above_the_headline_makes_the_page_internal():
    page = "<title>Refunds</title><div>Internal use only</div><h1>Refunds</h1><p>Waive it.</p>"
    assert read("a.html", page)[0].internal


def test_a_long_list_of_questions_is_a_section_for_each_and_a_checklist_is_not():
    def headings(count):
        items = "".join(f"<li><p>Is it {n}?</p><p>{OPENING}</p></li>" for n in range(count))
        return [heading for heading, _ in outline(read("a.html", f"<ol>{items}</ol>")[0])]

    assert headings(8) == [f"Is it {n}?" for n in range(8)]
    assert headings(2) == [""]


def test_a_wiki_s_markup_in_a_text_file_is_left_out():
    kept = "Open https://a.example//b// or http://c.example. It is 2**8 by 3**2, or 5'' by 7''."
    marked = "See [[Help:Fees|fees]]. Use //Edit//. Type ''quit''."
    source = f"Creation-Date: 2011-04-04\n\n==== Tags ====\n\n{kept} Press **Save**. {marked}\n"
    (article,) = read("a.txt", source)
    assert (article.title, article.text) == ("Tags", f"{kept} Press Save.")


def test_a_web_address_in_a_pdf_still_opens(tmp_path):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    pdf.text(
        10,
        50,
        "If the parcel has not come within a week, tell us about it at www.shop.example/lost-",
    )
    pdf.text(10, 55, "parcels")
    pdf.set_font_size(7)
    pdf.text(22.6, 53.5, "4")
    pdf.output(tmp_path / "a.pdf")
    assert read_path(tmp_path / "a.pdf")[0].text.endswith(" www.shop.example/lost-parcels")
