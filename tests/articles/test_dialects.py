"""Markup, hidden text and page furniture never reach a passage, and the answer stays whole."""

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.article import Article, Section
from eed_assist.articles import readers
from eed_assist.articles.visibility import internal_mark
from eed_assist.retrieval.articles.passages import passages
from tests.articles.support import read, read_path
from tests.team.support import command


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("It costs {{ site.fee }} a month. Cancel any time.", "Cancel any time."),
        ("Hello.\n{% if eu %}\nIt is free.\n{% else %}\nIt is $5.\n{% endif %}", "Hello."),
        ("Yes.{% comment %}Ask Dana.{% endcomment %}{# Dana #}<!-- Dana\n\nagain -->", "Yes."),
        ("Yes.\n\n{/* Dana */}\n\n%% Dana %%\n\n:::internal\nDana\n:::", "Yes."),
        ("Yes.\n\n<Internal>\nDana\n</Internal>\n\n!!! staff\n    Dana", "Yes."),
        ('{% tab title="iOS" %}\nTap it.\n{% endtab %}', "iOS: Tap it."),
        (
            '<Tabs>\n  <TabItem label="Web">\n      Click **it**.\n  </TabItem>\n</Tabs>',
            "Web: Click it.",
        ),
        ('=== "Web"\n\n    Click it.', "Web: Click it."),
        ("{{% note %}}\nIt is *free*.\n{{% /note %}}", "It is free."),
        ("> [!WARNING]\n> It is hot.", "WARNING: It is hot."),
        ("```{note}\nIt is free.\n```\n\n```{toctree}\nfees\n```", "Note: It is free."),
        ('See [fees]({{< ref "fees.md" >}}) and [[Terms|the terms]].', "See fees and the terms."),
        ("Type `{{ name }}`:\n\n```\n{% if a %}\n```", "Type {{ name }}:\n\n  {% if a %}"),
        ("{% highlight sh %}\nls *a*\n{% endhighlight %}", "  ls *a*"),
        ("It costs $149[^1] in all.\n\n[^1]: In town.", "It costs $149 (In town.) in all."),
        ("Yes.\n\n    run {% include a %}", "Yes."),
        ("Press Save:\n{{< figure a >}}\nThe fees are:\n{% include fees %}", "Press Save."),
        ("Sign as <Your name>, at 10:30:00.", "Sign as <Your name>, at 10:30:00."),
        ("1. Press <Icon name='x' />. Wait.\n2. Done.", "1. Wait.\n2. Done."),
        ("Yes.\n\n.. include:: a.rst\n\n[box type='a']Hi[/box]\n\n<%= fee %>", "Yes."),
        ("Press Save:\n\n![](a.png)\n\nIt looks like this:\n\n![](b.png)", "Press Save."),
        ("Written by Dana Roy\n\nUpdated over a week ago\n\nYes.\n\nLast updated: May 4", "Yes."),
        ("Phone: 555 0100\nHours: 9 to 5", "Phone: 555 0100\nHours: 9 to 5"),
        ("Updated prices apply from 1 May.", "Updated prices apply from 1 May."),
        ("Yes.\n\n## Related\n\n- [Fees](fees.md)\n- [Tax](tax.md)", "Yes."),
        ("- [Form](https://a.example/f.pdf)", "- Form (https://a.example/f.pdf)"),
        ("Basic\n: Five seats.\n\nPro\n: Ten seats.", "- Basic: Five seats.\n- Pro: Ten seats."),
    ],
)
def test_markdown(source, text):
    assert read("page.md", source)[0].text == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p>Yes.<p style="DISPLAY : none">No<p class="hidden">No<p aria-hidden=true>No', "Yes."),
        (
            "<style>.x{display:none}@media print{.y{display:none}}</style>"
            "<p class=x>No<p class=y>Yes.",
            "Yes.",
        ),
        ('<p>Yes.</p><div class="answer" hidden>No</div><div class="staff-only">No</div>', "Yes."),
        ('<h2 aria-controls="a">Why?</h2><div id="a" hidden>Because.</div>', "Why?\n\nBecause."),
        ("<p>It covers 20 m<sup>2</sup>.", "It covers 20 m²."),
        ('<ol start="3"><li>Pull.<li><img src=a><li value="7">Push.</ol>', "3. Pull.\n7. Push."),
        ('<p>Yes.</p><section id="share-a-file"><p>Go.</section>', "Yes.\n\nGo."),
        (
            "<table><tr><td>Weight<td>2 kg<tr><td>Colour<td>Red</table>",
            "- Weight: 2 kg\n- Colour: Red",
        ),
        (
            "<table><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>Month<th>Year"
            "<tr><td>Basic<td>$5<td>$50<tr><td>Trial<td colspan=2>Free</table>",
            "- Basic – Price Month: $5, Price Year: $50\n"
            "- Trial – Price Month: Free, Price Year: Free",
        ),
    ],
)
def test_html(markup, text):
    assert read("page.html", f"<h1>Title</h1>{markup}")[0].text == text


SOUP = ["{{ a }}", "{% hint %}", "{% endhint %}", "{{< b >}}", "{{< /b >}}", "<Tab>", "</Tab>"]
SOUP += ["<div>", "</div>", "{: .c}", ":::", "\n", "\n\n", "- ", "# ", "Word. ", "[a](", ")", "| "]


@given(st.lists(st.sampled_from(SOUP)).map("".join))
def test_no_mix_of_tags_reaches_a_passage(source):
    (article,) = read("page.md", f"Opening.\n\n{source}")
    assert article.text.startswith("Opening.")
    assert not [mark for mark in ("{{", "}}", "{%", "%}", "</") if mark in article.text]
    assert not any("\ufdd0" <= character <= "\ufdef" for character in article.text)


@pytest.mark.parametrize(
    ("record", "internal"),
    [
        ({"Visibility": "Tier 2"}, True),
        ({"Audience": ["customers", "partners"]}, True),
        ({"isPublic": False}, True),
        ({"Customer-facing?": ""}, True),
        ({"Agents only": "maybe"}, True),
        ({"Not public": "x"}, True),
        ({"Internal/External": "Internal"}, True),
        ({"user_segment_ids": [7]}, True),
        ({"folder": {"visibility": 3}}, True),
        ({"tags": "billing, internal use only"}, True),
        ({"Visibility": "Everyone", "Audience": "", "Sichtbar": "ja", "private": "no"}, False),
        ({"user_segment_id": None, "user_segment_ids": [], "permission_group_id": 4}, False),
        ({"Category": "Internal transfers", "internal_id": 7, "Internal notes": "Ask"}, False),
        ({"publicUrl": "https://a.example", "view_count": 3, "Accessibility": "AA"}, False),
    ],
)
def test_a_record_is_internal_unless_known_to_be_public(record, internal):
    assert bool(internal_mark(record)) == internal


def test_a_pages_properties_can_make_it_internal():
    (article,) = read("a.md", "# Refunds\n\nOwner: Dana\nAudience: Support\n\nGo up to $90.")
    assert (article.text, article.internal) == ("Go up to $90.", True)


def test_a_workbooks_hidden_rows_are_not_read_and_merged_cells_count_for_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Question", "Answer", "Audience"],
        ["A", "a", "Staff"],
        ["B", "b"],
        ["C", "c"],
        ["D", "d"],
    ):
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.active.row_dimensions[4].hidden = True
    book.save(tmp_path / "faq.xlsx")
    found = {one.title: one.internal for one in read_path(tmp_path / "faq.xlsx")}
    assert found == {"A": True, "B": True, "D": False}


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.15, "0%", "15%"),
        (0.125, "0.00%", "12.50%"),
        (1245, '"£"#,##0.00', "£1,245.00"),
        (4.5, r"#,##0.00\ [$€-407];[Red]\-0", "4.50 €"),
        (12.5, '_("$"* #,##0_);_("$"* (#,##0)', "$13"),
        (14, '0" days"', "14 days"),
        (2134, "00000", "02134"),
        (0.5, "# ?/?", "0.5"),
        (0.125, "0.##%", "12.5%"),
        (-0.15, "0%", "-15%"),
        (-45, '"$"0.00;("$"0.00)', "($45.00)"),
        (-45, '"$"0;[Red]"$"0', "-$45"),
        (1200, '"$"#,###', "$1,200"),
        (140, 'General" days"', "140 days"),
    ],
)
def test_a_number_in_a_workbook_reads_as_its_cell_shows_it(tmp_path, value, code, text):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["AB2"] = "Question", "Answer"
    book.active["B3"], book.active["AB3"] = "How much?", value
    book.active["AB3"].number_format = code
    book.save(tmp_path / "faq.xlsx")
    assert read_path(tmp_path / "faq.xlsx")[0].text == text


@pytest.mark.parametrize(
    ("source", "internal"),
    [
        ("Yes.\n\n## Internal notes\n\nWaive it.", True),
        ("Yes, $2 each. INTERNAL: we can go to $1.", True),
        ("Yes. [Note for agents: we can go to $1.]", True),
        ("*For internal use only*\n\nWaive it.", True),
        ("# Refunds (internal)\n\nWaive it.", True),
        ("Yes.\n\n**For internal use only** Waive it.", True),
        ("| Case | Action |\n|-|-|\n| Late | Staff only: waive it |", True),
        ("| Room | Access |\n|-|-|\n| Store | Staff only |", False),
        ("Yes.\n\n## PCI (internal) adapters\n\nThey fit.", False),
        ("- Internal: 128 GB\n- External: 1 TB", False),
        ("Yes.\n\n## Internal doors\n\nThe yard is for staff only.", False),
        ("Yes.\n\n## Confidential\n\nInternal notes are never sent.", False),
        ("It prints:\n\n```\nINTERNAL: retry\n```", False),
    ],
)
def test_a_label_for_staff_in_the_text_makes_an_article_internal(source, internal):
    assert read("a.md", source)[0].internal is internal


@pytest.mark.parametrize(("margin", "internal"), [("Acme | Confidential", True), ("Acme", False)])
def test_a_stamp_in_the_margin_makes_a_document_internal(tmp_path, margin, internal):
    document, pdf = docx.Document(), FPDF()
    document.sections[0].footer.paragraphs[0].text = margin
    document.add_paragraph("Waive it.")
    document.save(tmp_path / "a.docx")
    pdf.set_font("helvetica")
    for _ in range(3):
        pdf.add_page()
        pdf.text(10, 10, margin)
        pdf.text(10, 100, "Waive it.")
    pdf.output(tmp_path / "a.pdf")
    assert [read_path(tmp_path / name)[0].internal for name in ("a.docx", "a.pdf")] == [
        internal
    ] * 2


def test_a_caption_inside_a_step_is_left_out():
    steps = "<ol><li><p>Press New:</p><img src=a.png><p>Figure 5. The start</p><li>Wait.</ol>"
    assert read("a.html", steps)[0].text == "1. Press New.\n2. Wait."


def test_a_placeholder_is_no_answer():
    rows = "Question,Answer\nQueens?,TBD\nWax?,See above.\nFrames?,No."
    assert [one.title for one in read("faq.csv", rows) if one.sections] == ["Frames?"]


def test_words_hidden_text_and_comments_are_not_read(tmp_path):
    document = docx.Document()
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    paragraph = document.add_paragraph("It is free.")
    paragraph.add_run(" Offer 40%.").font.hidden = True
    document.add_comment(paragraph.runs[0], "Ask Dana.")
    document.add_paragraph("Never admit fault.", "Aside")
    document.save(tmp_path / "a.docx")
    assert read_path(tmp_path / "a.docx")[0].text == "It is free."


def new_pdf():
    pdf = FPDF()
    pdf.set_margins(25, 40)
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    return pdf


def test_a_pdfs_table_keeps_wrapped_and_merged_cells():
    pdf = new_pdf()
    with pdf.table(text_align="LEFT") as table:
        table.row(["Zone", "Service", "Price"])
        table.row([{"text": "Europe", "rowspan": 2, "v_align": "T"}, "Standard", "$9"])
        table.row(["Express, which arrives on the next working day", "$20"])
    pdf.ln(8)
    pdf.write(text="Tax is included.")
    assert read("a.pdf", bytes(pdf.output()))[0].text == (
        "- Europe – Service: Standard, Price: $9\n"
        "- Europe – Service: Express, which arrives on the next working day, Price: $20\n\n"
        "Tax is included."
    )


def test_a_pdfs_footnote_mark_is_no_part_of_a_price_and_a_price_list_is_no_contents():
    pdf = new_pdf()
    pdf.write_html(
        "<p>It costs $149<sup>1</sup> in all.</p><p>Tea ...... 4</p><p>Cake ...... 6</p>"
    )
    assert read("a.pdf", bytes(pdf.output()))[0].text.split() == (
        ["It", "costs", "$149¹", "in", "all.", "Tea:", "4", "Cake:", "6"]
    )


def test_the_summary_says_what_was_left_out_and_one_bad_file_stops_no_other(
    home, tmp_path, monkeypatch
):
    (folder := tmp_path / "help").mkdir()
    pdf = new_pdf()
    pdf.write(text="Only this page was typed.")
    pdf.add_page(), pdf.add_page()
    pdf.output(folder / "scan.pdf")
    (folder / "fees.md").write_text("It costs {{ fee }}. Cancel any time.")
    (folder / "index.md").write_text("# Help\n\n- [Fees](fees.md)\n- [Scan](scan.md)")
    (folder / "faq.csv").write_text("Question,Answer,Visibility\nWhy?,Because.,Tier 2")
    (folder / "odd.txt").write_text("Its reader fails.")
    monkeypatch.setitem(readers.PAGES, ".txt", lambda *_: [][0])
    status, said = command(home, "articles", "add", folder)
    assert "odd.txt was not read" in status
    for part in "Added: 3", "2 of its 3 pages", "fees.md (1)", "https://", "Visibility: Tier 2 (1)":
        assert part in said
    assert "Left out: 1 pages with no answer" in said


def test_a_long_list_stays_with_the_sentence_that_announces_it():
    steps = (
        "To return it:\n\n" + "\n".join(f"{n}. {'Do this. ' * 15}" for n in range(1, 10)).strip()
    )
    article = Article("a", "", (Section("", f"{'We take returns. ' * 50}\n\n{steps}"),))
    assert passages(article)[-1].text.endswith(steps)
