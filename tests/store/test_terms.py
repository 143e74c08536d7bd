import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.store.erased_terms import TermFinder, term_for


def holds(term, text):
    return TermFinder("salt", [term_for(term, "salt")]).holds(text)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Ann", "it's ANN's order"),
        ("Ann Lee", "from ann.lee@mail.example"),
        ("Jose Nunez", "José  Núñez"),
        ("Łukasz Sørensen", "lukasz sorensen"),
        ("王伟", "我是王伟先生"),
        ("김민수", "김민수입니다"),
        ("Ann", "我是Ann。"),
        ("ann@example.org", "Write to <Ann@Example.org>."),
        ("123456", "order #123456."),
        ("KT-4821", "kt 4821"),
        ("+44 7700 900461", "on 07700 900461 please"),
        ("07700900461", "+44 (0)7700 900-461"),
        ("07700 900461", "whatsapp:447700900461"),
        ("0044 7700 900461", "order 12 07700 900461 5 pm"),
        ("+1 415 555 0132", "(415) 555-0132"),
        ("(415) 555-0132", "1-415-555-0132"),
        ("+7 912 345-67-89", "8 (912) 345 67 89"),
        ("+86 138 0013 8000", "电话13800138000谢谢"),
        ("4155550132", "call 415.555.0132"),
        ("4155550132", "call (415) 555.0132"),
        ("0301234567", "030/1234567"),
        ("07700900461", "٠٧٧٠٠٩٠٠٤٦١"),
        ("07700900461", "at 10:30 07700 900461"),
        ("123456", "orders 123456,654321"),
        ("1234.56", "it was $1234.56."),
        ("12/03/1985", "born 12.03.1985"),
        ("Müller", "Mueller"),
        ("Müller", "MULLER"),
        ("Juergen Mueller", "Jürgen Müller"),
        ("王伟", "我是王偉"),
        ("王偉", "我是王伟"),
        ("zed@x.example", "https://shop.example/?e=zed%40x.example&p=1"),
        ("ann@example.org", "it is 'ann@example.org'"),
        ("ann@example.org", "邮箱是ann@example.org"),
        ("o'ann@example.org", "O’Ann@example.org"),
    ],
)
def test_a_term_is_found_however_it_is_written(term, text):
    assert holds(term, text)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Ann", "Joann cannot find the annual plan"),
        ("ann@example.org", "joann@example.org, jo.ann@example.org or ann@example.org.uk"),
        ("123456", "91234567, 1234567, AB123456 or 123456.78"),
        ("1234567", "91234567"),
        ("4821", "4821-77"),
        ("123456", "total was 1234.56, or 123456,78 euros, at 10:12 3456"),
        ("120325", "on 12/03/25, 12-03-25 or 12.03.25, for 120.325"),
        ("20250312", "2025-03-12"),
        ("1234567890", "12345678.90"),
        ("1234.56", "order 123456"),
        ("12/03/25", "order 120325"),
        ("ann@example.org", "o'ann@example.org, d’ann@example.org or tom&ann@example.org"),
        ("Muller", "Mueller"),
        ("+44 7700 900461", "+33 7700 900461 or 07700 9004611"),
    ],
)
def test_a_part_of_another_word_or_value_is_not(term, text):
    assert not holds(term, text)


@given(st.text(max_size=40), st.text(max_size=40))
def test_a_name_is_found_in_any_surroundings(before, after):
    assert holds("Zelda Quimby", f"{before} Zélda QUIMBY, {after}")
