"""What the sentence around a value says about whose it is: one customer's, or everyone's."""

from typing import Literal

from eed_assist.privacy.details import Span
from eed_assist.privacy.notes import Note
from eed_assist.privacy.words import WORD, Cue, sentence_at, words_of

Stance = Literal["case", "public", "neutral"]

QUANTITIES = ("amount", "date", "time")

_CASE_MONEY = Cue("""
    refund refunded refunding reimbursed credited charged overcharged balance owe owed owing paid sent
    transfer transferred transferring due outstanding deducted withdrawn your_total your_bill
    your_order your_payment your_invoice your_account your_card your_checking your_saving you_have_
    erstattet erstattung guthaben reembolso saldo remboursé remboursement solde возврат баланс
    退款 退还 余额 已扣 已支付 返金
""")
_LISTED_MONEY = Cue("""
    cost costs price prices priced pricing fee fees per each rate rates plan shipping monthly annual
    annually yearly month year night ticket tickets fare rent free over under minimum spend
    subscription membership kostet preis cuesta precio coûte prix costa стоит цена
    价 人均 门票 消费 费用 收费 免费 料金
""")
_CASE_MOMENT = Cue("""
    your my booked scheduled rescheduled confirm confirmed reserved reservation appointment
    ihre ihr votre su ваш ваша 您的 你的 我的 预约
""")
_LISTED_MOMENT = Cue("""
    open opens opening_hours close closes closed closing hours daily weekdays weekends every sale
    released release launched launch annual holiday holidays cutoff monday_to monday_through mon fri
    geöffnet öffnungszeiten horario abierto ouvert horaires работаем 营业 开放 周一 周日 每天 営業
""")
_CASE_CONTACT = Cue("""
    your my yours file account order deliver delivered delivery ship shipped shipping sent driver
    courier cab ride taxi home his her neighbour neighbor have_you call_you reach_you email_you
    ihre ihr votre su tu ваш ваша 您的 你的 我的 收货 寄 司机 快递 我家
""")
_OUR_CONTACT = Cue("""
    us our hotline helpline uns unsere unser nosotros nuestro nous notre нам наш 我们的 客服 热线
""")
_VENUE = Cue("""
    their located call_them reach_them contact_them hotel restaurant store venue stadium theater
    theatre clinic salon museum attraction property station 它 这家 他家 酒店 餐馆 餐厅 景点 店 位于
""")
_ASKS_CONTACT = Cue("address phone number contact where located location 地址 电话 哪 位置 联系")


def stance(note: Note, span: Span, question: Note | None) -> Stance:
    """`question` is the customer's message that this one answers."""
    lower = sentence_at(note.rest, span.start, span.end)
    words = words_of(lower)
    if span.kind in QUANTITIES:
        money = span.kind == "amount"
        if (_CASE_MONEY if money else _CASE_MOMENT).found(lower, words):
            return "case"
        listed = (_LISTED_MONEY if money else _LISTED_MOMENT).found(lower, words)
        if not listed and question and (money or not lower.isascii()):
            cue = _LISTED_MONEY if money else _LISTED_MOMENT
            asked = question.rest[-200:].lower()
            listed = cue.found(asked, question.words) and not (
                _CASE_MONEY.found(asked, question.words) or "my" in question.words
            )
        return "public" if listed else "neutral"
    ours = _OUR_CONTACT.found(lower, words)
    if _CASE_CONTACT.found(lower, words):
        return "neutral" if ours or "store" in words else "case"
    if span.kind not in ("phone", "email", "address"):
        return "neutral"
    if ours and not words & {"records", "system", "have", "show", "shows"}:
        return "public"
    if question and span.kind != "email":
        asked = question.rest[-200:].lower()
        if not _CASE_CONTACT.found(asked, question.words) and (
            _VENUE.found(lower, words)
            or (_VENUE.found(asked, question.words) and _ASKS_CONTACT.found(asked, question.words))
        ):
            return "public"
    return "neutral"


def frame(note: Note, span: Span) -> str:
    """The two words that lead up to a value. A team that says "open until 9 pm" has one for it."""
    return " ".join(WORD.findall(note.rest[max(0, span.start - 30) : span.start].lower())[-2:])
