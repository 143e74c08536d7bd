"""A small help centre, and the same page in each format."""

import io
import json

import docx
from fpdf import FPDF

from eed_assist.articles.adding import add_files
from eed_assist.articles.blocks import Findings
from eed_assist.articles.readers import read_articles
from eed_assist.importers.files.documents import Document, opened
from eed_assist.retrieval.articles.writer import refresh_articles

RETURNS = "You can return any unused item within 14 days. The return label costs $4.50."
DELIVERY = "Standard delivery takes 3 to 5 working days. Each package has a tracking link."
WARRANTY = "Every tent has a warranty of 2 years against torn seams and broken poles."
CENTRE = {
    "Returning an item": RETURNS,
    "Delivery times": DELIVERY,
    "Tent warranty": WARRANTY,
    "Resetting your password": "Choose Forgot password on the sign-in page, and open our email.",
}

OPENING = (
    "We want you to be happy with what you bought, so anything that is unused can come back to us "
    "within fourteen days of the day on which it was delivered to your door."
)
STEPS = "1. Print the label.\n2. Post the parcel."
GIFTS = "Use the gift form (https://shop.example/gifts) instead."
SECTIONS = [("", OPENING), ("How to return", STEPS), ("Gifts", GIFTS)]

MARKDOWN = f"""# Returns

{OPENING[:90]}{OPENING[90:].replace(" ", chr(10), 1)}

## How to return

1. Print the **label**.
2. Post the parcel.

## Gifts

Use the [gift form](https://shop.example/gifts) instead.
"""
TEXT = f"Returns\n=======\n\n{OPENING}\n\nHow to return\n\n{STEPS}\n\nGifts\n{GIFTS}\n"
HTML = f"""<!doctype html><html><head><title>Returns | Shop</title><style>p {{}}</style>
<link rel="canonical" href="https://shop.example/help/returns"></head><body class="has-sidebar">
<header><a href="/">Shop</a><nav><a href="/a">Sale</a></nav></header>
<div class="cookie-banner"><p>We use cookies.</p></div>
<ol class="breadcrumbs"><li><a href="/help">Help</a></li></ol>
<h1>Returns</h1><ul><li><a href="#how">How to return</a></li></ul><p>{OPENING}</p>
<h2 id="how">How to return</h2><ol><li>Print the <b>label</b>.</li><li><p>Post the parcel.</li></ol>
<h2>Gifts</h2><div>Use the <a href="../gifts">gift form</a> instead.</div>
<p style="display:none">Ask Dana first.</p><script>track()</script>
<div><a href="/terms">Terms</a> | <a href="/jobs">Jobs</a></div><footer>© Shop</footer>
"""


def write_docx(path):
    document = docx.Document()
    document.add_heading("Returns", 0)
    document.add_paragraph(OPENING)
    document.add_heading("How to return", 1)
    for step in "Print the label.", "Post the parcel.":
        document.add_paragraph(step, "List Number")
    document.add_heading("Gifts", 1)
    document.add_paragraph(GIFTS)
    document.save(path)


class _Pdf(FPDF):
    def footer(self):
        self.set_y(-15)
        self.set_font("helvetica", size=8)
        self.cell(text=f"Shop handbook, page {self.page_no()}")


def write_pdf(path, *, scan=False):
    pdf = FPDF() if scan else _Pdf()
    pdf.add_page()
    gifts = "Use the [gift form](https://shop.example/gifts) instead."
    parts = [(20, "Returns"), (11, OPENING), (14, "How to return"), (11, STEPS), (14, "Gifts")]
    for size, text in [] if scan else [*parts, (11, gifts)]:
        if text == "Gifts":
            pdf.add_page()
        pdf.set_font("helvetica", size=size)
        pdf.multi_cell(0, 6, text, markdown=True, align="L", new_x="LMARGIN")
        pdf.ln(4)
    pdf.rect(10, 200, 50, 20)
    pdf.output(path)


def read(name, content):
    data = content.encode() if isinstance(content, str) else content
    return read_articles(Document(name, io.BytesIO(data)), Findings())


def read_path(path):
    with opened(path, None, pdfs=True) as file:
        return [article for one in file.documents() for article in read_articles(one, Findings())]


def outline(article):
    return [(section.heading, section.text) for section in article.sections]


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def add(home, folder, articles=CENTRE, **fields):
    """Store and index articles, given as texts by their titles, which are their ids too."""
    records = (
        {"id": title, "title": title, "text": text, **fields} for title, text in articles.items()
    )
    changes = add_files(home, [write_lines(folder / "centre.jsonl", *records)])
    refresh_articles(home)
    return changes
