"""What the words around a value say about whose it is: one customer's, or everyone's."""

import re
from collections.abc import Callable
from typing import Literal

from eed_assist.privacy.details import Span
from eed_assist.privacy.notes import Note
from eed_assist.privacy.words import WORD, Cue, sentence_at

Stance = Literal["case", "public", "neutral"]

QUANTITIES = ("amount", "date", "time")

_RATE = re.compile(r"(?: [a-z]+)? ?(?:per\b|each\b|an? (?:day|night|month|year)\b|/ ?[a-z])")
_BAND = re.compile("[元块円]以[上下内]")
_CASE_MONEY = Cue("""
    refund refunded refunding reimbursed credited charged overcharged balance owe owed owing paid
    sent send sending transfer transferred transferring due outstanding deducted withdrawn
    your_total your_bill your_order your_payment your_invoice your_account your_card your_checking
    your_saving you_have_ erstattet erstattung guthaben reembolso saldo remboursé remboursement
    solde возврат баланс 退款 退还 余额 已扣 已支付 返金
""")
_LISTED_MONEY = Cue("""
    cost costs costing price prices priced pricing fee fees each rate rates plan shipping monthly
    annual annually yearly ticket tickets fare flight rent minimum spend subscription membership
    kostet preis cuesta precio coûte prix costa стоит цена
    价 人均 门票 消费 费用 收费 每晚 一晚 贵 料金
""")
_OWN = Cue("refund refunded refunding credited charged balance paid 退款")
_BOOKING = "booked scheduled rescheduled confirm confirmed reserved reservation appointment 已预约"
_BOOKED = Cue(f"{_BOOKING} account order subscription ticket case")
_CASE_MOMENT = Cue(f"{_BOOKING} your my ihre ihr votre su ваш ваша 您的 你的 我的")
_LISTED_MOMENT = Cue("""
    open opens closes closed closing close_at hours_are our_hours business_hours opening_hours
    daily weekdays weekends every sale released release launched annual holidays cutoff monday_to
    monday_through mon fri geöffnet öffnungszeiten horario abierto ouvert horaires работаем
    营业 开放 周一 周日 每天 営業
""")
_CASE_CONTACT = Cue("""
    your my yours file account order deliver delivered delivery ship shipped shipping sent driver
    courier cab ride taxi at_home his her neighbour neighbor records have_you call_you
    reach_you email_you you_have ihre ihr votre su tu ваш ваша 您的 你的 我的 收货 寄 司机 快递 我家
""")
_OUR_CONTACT = Cue("""
    us our hotline helpline uns unsere unser nosotros nuestro nous notre нам наш 我们的 客服 热线
""")
_THEIRS = Cue("their located call_them reach_them contact_them find_them store 位于")
VENUE = Cue("""
    hotel restaurant venue stadium theater theatre clinic salon museum attraction apartment
    apartments dentist therapist event 酒店 餐馆 餐厅 景点
""")
# "The hotel's phone", or a phone named with an entry fee or a price a head.
_VENUES_PHONE = re.compile(r"(?:酒店|餐馆|餐厅|景点|店\))的?(?:联系)?电话|(?:门票|人均).{0,24}电话")
_ASKS_CONTACT = Cue("address phone number contact where located location 地址 电话 哪 位置 联系")


def _lead_up(note: Note, span: Span, length: int) -> str:
    return sentence_at(note.rest[max(0, span.start - length) : span.start], length, length)


def quantity_stance(note: Note, span: Span, question: Note | None) -> Stance:
    """`question` is the customer's message that this one answers."""
    money = span.kind == "amount"
    if money and _RATE.match(note.rest, span.end):
        return "public"
    case, listed = (_CASE_MONEY, _LISTED_MONEY) if money else (_CASE_MOMENT, _LISTED_MOMENT)
    sentence = sentence_at(note.rest, span.start, span.end)
    if case.found(sentence):
        if money:  # "it has 1 transfer and costs $30"
            near = _lead_up(note, span, 16)
            return "public" if listed.found(near) and not _OWN.found(sentence) else "case"
        return "public" if listed.found(sentence) and not _BOOKED.found(sentence) else "case"
    if listed.found(note.rest[max(0, span.start - 200) : span.end + 80].lower()):
        return "public"
    asked = question.rest[-200:].lower() if question else ""
    if listed.found(asked) and not (case.found(asked) or _CASE_MOMENT.found(asked)):
        return "public"
    return "neutral"


def is_price_band(note: Note, span: Span) -> bool:
    """Whether a sum is the round limit of a range, which is nobody's, whoever named it."""
    is_round = span.kind == "amount" and span.key.endswith("00")
    return is_round and bool(_BAND.match(note.rest, span.end))


def contact_stance(
    note: Note, span: Span, question: Note | None, about_venue: Callable[[], bool]
) -> Stance:
    """The same for a phone number, an e-mail address or a street address."""
    sentence = sentence_at(note.rest, span.start, span.end)
    near = _lead_up(note, span, 32)
    asked = question.rest[-200:].lower() if question else ""
    if _CASE_CONTACT.found(near):
        return "neutral" if "store" in near else "case"
    if _OUR_CONTACT.found(near) and "have" not in near and "show" not in near:
        return "public"
    if _THEIRS.found(near) and not _CASE_CONTACT.found(asked):
        return "public"
    if _CASE_CONTACT.found(sentence):
        return "neutral" if _OUR_CONTACT.found(sentence) else "case"
    if span.kind == "phone" and (_VENUES_PHONE.search(asked) or _VENUES_PHONE.search(sentence)):
        return "public"
    if span.kind != "email" and not _CASE_CONTACT.found(asked):
        wanted = _ASKS_CONTACT.found(asked) or VENUE.found(note.rest[:300].lower())
        if wanted and (_THEIRS.found(asked) or about_venue()):
            return "public"
    return "neutral"


def frame(note: Note, span: Span) -> str:
    """The two words that lead up to a value. A team that says "open until 9 pm" has one for it."""
    return " ".join(WORD.findall(note.rest[max(0, span.start - 30) : span.start].lower())[-2:])
