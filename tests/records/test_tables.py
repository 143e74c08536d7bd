"""Reading, following and erasing tables."""

import os
from contextlib import closing

import openpyxl
import pytest
from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.erasure.forgetting import carry_out, prepare
from eed_assist.erasure.retention import apply_retention
from eed_assist.errors import UserError
from eed_assist.records.columns import address_in
from eed_assist.records.following import add_table, refresh_tables
from eed_assist.settings import Settings
from eed_assist.store.database import connect
from eed_assist.store.records import find_records
from tests.records.support import HEADER, order, write_table

SHOPIFY = """\
Name,Email,Financial Status,Created at,Lineitem name,Billing Name,Total,Id,Card number
#1001,Ann@mail.example,paid,2026-03-01 23:10:00 -0500,Oak stool,Ann Lee,80.00,5550001112223,4111
#1001,Ann@mail.example,,2026-03-01 23:10:00 -0500,Brass lamp,,,,
#1002,bo@mail.example,refunded,2026-03-02 09:00:00 -0500,Wool rug,Bo Ek,45.00,5550001112224,4111
"""


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def found(home, address="", *ids):
    with closing(connect(home)) as db:
        return [record.fields for record in find_records(db, address, ids)]


def rewrite(path, rows, header=HEADER):
    write_table(path, rows, header)
    os.utime(path, (0, path.stat().st_mtime + 5))


def test_the_rows_of_one_order_make_one_record(home, tmp_path):
    (path := tmp_path / "export.csv").write_text(SHOPIFY)
    result = run("records", "add", path)
    assert "Read 2 records" in result.stdout and "Billing Name" in result.stdout
    assert "not stored: Card number" in result.stderr
    assert (
        found(home, "ann@mail.example")
        == found(home, "", "1001")
        == [
            {
                "id": "#1001",
                "customer_email": "Ann@mail.example",
                "financial_status": "paid",
                "created_at": "2026-03-01 23:10:00 -0500",
                "item": "Oak stool, Brass lamp",
                "customer_name": "Ann Lee",
                "total": "80.00",
                "id_8": "5550001112223",
            }
        ]
    )


def test_a_spreadsheet_may_have_a_title_semicolons_and_its_own_dates(home, tmp_path):
    text = "Bestellungen\n\nBestellnr;Kunde;Mail;Versand\nB-17;Jörg Maß;j@mail.example;03.04.2026\n"
    (path := tmp_path / "b.csv").write_bytes(
        f"{text}B-18;Eva;e@mail.example;25.04.2026".encode("cp1252")
    )
    add_table(home, path)
    (record,) = found(home, "", "b17")
    assert (record["customer_name"], record["versand"]) == ("Jörg Maß", "2026-04-03")


def test_a_workbook_is_read_and_a_column_can_be_corrected(home, tmp_path):
    book = openpyxl.Workbook()
    for row in ("Row id", "Buchung", "Mail"), (101, "QZ-77", "a@mail.example"):
        book.active.append(row)
    book.save(path := tmp_path / "b.xlsx")
    run("records", "add", path)
    assert found(home, "", "101")
    run("records", "add", path, "--id-column", "buchung")
    assert found(home, "", "qz77") and not found(home, "", "101")
    assert "no column 'x'" in str(run("records", "add", path, "--id-column", "x").exception)


@pytest.mark.parametrize("text", ["", "a,b\n", "Colour,Size\nred,big\n", '{"id": 1}', "\0\1\2\xff"])
def test_a_file_without_records_is_refused(home, tmp_path, text):
    (path := tmp_path / "odd.csv").write_text(text)
    with pytest.raises(UserError, match=r"odd\.csv"):
        add_table(home, path)
    assert "no records yet" in run("records").stderr


def test_a_bad_row_is_named_and_the_rest_is_read(home, tmp_path):
    rows = [order(0), [*order(1), "stray"], ["", "", "Total"], order(2), order(3)]
    result = run("records", "add", write_table(tmp_path / "o.csv", rows))
    assert "Read 3 records" in result.stdout
    assert (
        "line 3: it has more cells" in result.stderr and "line 4: it has neither" in result.stderr
    )


def test_the_file_is_followed_and_a_failed_reading_keeps_the_last_good_table(home, tmp_path):
    add_table(home, path := write_table(tmp_path / "o.csv", [order(0), order(1)]))
    rewrite(path, [order(2)])
    assert "1 record, 0 minutes old" in run("records").stdout
    assert not found(home, "c0@mail.example")
    for damage in lambda: rewrite(path, []), lambda: rewrite(path, [[1, 2]], "ab"), path.unlink:
        damage()
        assert "The last good table is kept" in run("records").stdout
        assert found(home, "c2@mail.example")
    rewrite(path, [order(4)])
    assert "last good" not in run("records").stdout
    assert run("records", "remove", "o.csv").exit_code == 0
    with closing(connect(home)) as db:
        assert db.table("records").count == 0


def test_a_file_that_was_cut_off_replaces_the_table_only_when_it_is_added_again(home, tmp_path):
    add_table(home, path := write_table(tmp_path / "o.csv", map(order, range(20))))
    rewrite(path, [order(0)])
    assert "may be cut off" in " ".join(run("records").stdout.split())
    assert found(home, "c19@mail.example")
    add_table(home, path)
    assert not found(home, "c19@mail.example")


def test_forget_reaches_a_record_also_when_the_file_is_read_again(home, table, traces):
    tracking = order(20)[5]
    assert traces(tracking)
    assert "Erased 1 record." in run("forget", "--matching", "c20@mail.example", "--yes").stdout
    assert traces(tracking) == []
    rewrite(table, map(order, range(31)))
    refresh_tables(home)
    assert found(home, "c30@mail.example") and traces(tracking) == []


def test_forget_reaches_a_table_that_was_read_again_after_the_preview(home, table):
    selection = prepare(home, matching="c20@mail.example")
    rewrite(table, map(order, range(10, 31)))
    refresh_tables(home)
    carry_out(home, selection)
    assert [n for n in range(10, 31) if not found(home, f"c{n}@mail.example")] == [20]


def test_retention_reaches_old_records_also_when_the_file_is_read_again(home, tmp_path):
    rows = [[*order(0)[:-1], "2020-01-01"], order(1)]
    add_table(home, path := write_table(tmp_path / "o.csv", rows))
    home.save_settings(Settings(retention_days=30))
    apply_retention(home)
    assert not found(home, "c0@mail.example") and found(home, "c1@mail.example")
    assert add_table(home, path).erased == 1


def test_a_tracking_code_is_not_the_id_and_a_row_of_totals_is_no_record(home, tmp_path):
    rows = [["TK901", "J-11", "a@x.example"], ["", "J-12", "b@x.example"], ["", "Total", ""]]
    rows += [[f"TK91{n}", f"J-2{n}", f"c{n}@x.example"] for n in range(5)]
    path = write_table(tmp_path / "jobs.csv", rows, ["Tracking code", "Job no.", "Email"])
    assert add_table(home, path).source.count == 7
    assert found(home, "a@x.example")[0]["id"] == "J-11"


@pytest.mark.parametrize(
    "cell",
    [
        "Ann <Ann@mail.example>",
        "Ann (ann@mail.example)",
        "mailto:ann@mail.example",
        '"ann@mail.example".',
    ],
)
def test_an_address_is_found_without_the_signs_around_it(cell):
    assert address_in(f"2@4 {cell}") == "ann@mail.example"
