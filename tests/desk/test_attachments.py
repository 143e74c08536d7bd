import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.desk.attachments import safe_name


@pytest.mark.parametrize(
    ("given_name", "name"),
    [
        ("Rechnung März 2026.PDF", "Rechnung_März_2026.pdf"),
        ("请求书.pdf", "请求书.pdf"),
        ("../../.ssh/authorized_keys", "authorized_keys"),
        ("C:\\Windows\\bill.pdf.exe", "bill_pdf.exe"),
        ("photo\u202egpj.exe", "photo_gpj.exe"),
        (".bashrc", "attachment.bashrc"),
        ("-rf", "rf"),
        ("NUL.txt", "NUL_.txt"),
        ("..", "attachment"),
    ],
)
def test_a_name_keeps_its_words_and_its_last_suffix(given_name, name):
    assert str(safe_name(given_name)) == name


@given(st.text() | st.text("./\\-a𠀀", min_size=100))
def test_any_name_becomes_one_visible_file(given_name):
    (name,) = safe_name(given_name).parts
    assert name[0] not in ".-" and name.count(".") <= 1 and len(name.encode()) < 250
