"""The words that say what kind of value comes next, or which one an agent asks for."""

import re

from eed_assist.privacy.words import BLANK, listed

_NUMBER = r"(?: ?(?:id|number|num|no|nr|code|ref|reference|#)\b\.?| ?#)"
_KINDS = {
    "order_id": r"order|purchase|bestell\w*|pedido|commande|ordine|заказ\w*|订单号?|注文番号",
    "account_id": r"account|acct|customer|member(?:ship)?|kunden\w*|cuenta|compte|账号|会员号|卡号",
    "tracking_id": r"tracking|parcel|shipment|sendungs\w*|(?:运|快递)单号",
    "username": r"user ?(?:name|id)|login name|benutzername|usuario|identifiant|логин|用户名",
    "postcode": r"zip(?: ?code)?|post(?:al)? ?code|plz|邮编",
    "phone": r"(?:tele|cell)?phone|mobile|cell|tel|t[eé]l[eé](?:f|ph)on\w*|телефон\w*|电话|手机号?",
    "code": (
        r"(?<!error )(?<!exit )(?<!status )(?<!source )code|pin|otp|voucher|coupon|"
        r"código|код|验证码"
    ),
    "reference": (
        r"id|ref|reference|ticket|case|booking|reservation|confirmation|invoice|room|serial|plate|"
        r"policy(?= n)|claim|ssn|passport|licen[cs]e|end(?:ing|s)(?: in| with)?|"
        r"last (?:four|4)(?: digits)?|编号|单号|尾号|身份证号?"
    ),
}
_LABEL = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
_FILLER = (
    r"(?:[\s:#=,.'\"‘“*(：是为码は-]"
    r"|\b(?:is|was|it|s|as|be|will|would|should|now|ist|lautet|es|est)\b)"
)
_BEFORE = re.compile(rf"(?<![a-z])(?:{_LABEL})(?P<numbered>{_NUMBER})?(?P<gap>{_FILLER}{{0,9}})$")
_AFTER = re.compile(rf" is (?:your|my|the) (?:new )?(?:{_LABEL})\b")
_ASKED = re.compile(rf"(?<![a-z])(?:{_LABEL})(?P<numbered>{_NUMBER})?(?![a-z])")
# These name a value by themselves; "order" or "room" does so only with "number" after it.
_PLAIN = listed("id ssn ending_in ending_with ends_in ends_with plate")
_PLAIN_KINDS = ("username", "postcode", "phone", "code")

_ASKING = listed("please need provide give enter confirm verify share tell send may could what")
_ASKABLE = listed("""
    id ids number code pin username user zip zipcode postcode phone name names fullname
    surname address who whom birth dob birthday security
""")
_OTHER_ASKS = {
    "answer": r"maiden name|name of \w+ (?:first )?pet|pet's name|security (?:question|answer)",
    "birth": r"\bbirth|\bdob\b|geburtsdatum|出生|生日",
    "person": r"(?:guest|host|recipient|friend)(?:'?s)? name|name of the (?:guest|host|recipient)",
    "name": (
        r"\b(?:your|ur|you|full|first|last|account) +(?:(?:full|first|last|and) )*(?:sur)?name\b|"
        r"\bfullname|(?<!user )\bname(?:,| and| or) (?:your )?(?:account|order|e-?mail|id|phone)|"
        r"(?:get|have|need|with) (?:a|the) name(?! of)|^name\b|name (?:on|for) (?:the|your) "
        r"(?:account|order|booking|reservation)|(?:id|number),? (?:or|and) (?:the )?name|"
        r"whom? (?:am i|do i have|i(?:'m| am))|\bihren? (?:\w+ )?namen?\b|wie hei(?:ß|ss)en sie|"
        r"\b(?:su|tu|seu) (?:nombre|nome)|se llama|votre (?:pré)?nom|uw naam|вас зовут|ваше имя|"
        r"[您你]的(?:姓名|名字)|贵姓|怎么称呼|お名前|성함|اسمك|आपका नाम"
    ),
    "address": r"(?<!mail )(?<!ip )(?<!mac )\baddress|adresse|dirección|адрес|[您你货]的?地址",
}
_OTHER_ASKED = re.compile("|".join(f"(?P<{kind}>{ask})" for kind, ask in _OTHER_ASKS.items()))


def _kind(match: re.Match[str]) -> tuple[str, bool]:
    """A label's kind, and whether it can only be the name of a value."""
    kind = next(kind for kind in _KINDS if match[kind])
    plain = kind in _PLAIN_KINDS or match[kind] in _PLAIN or not match[kind].isascii()
    return kind, plain


def label_of(text: str, start: int, end: int) -> tuple[str, bool]:
    """The kind that the words around a value give it, if any, and whether they leave no doubt."""
    before = text[max(0, start - 36) : start].lower().rpartition(BLANK)[2]
    if match := _BEFORE.search(before):
        kind, plain = _kind(match)
        clear = plain or bool(match["numbered"]) or ":" in match["gap"]
        if not re.search(r"[.,] +$", match["gap"]) or "is" in match["gap"] or "no." in match[0]:
            return kind, clear
    if match := _AFTER.match(text[end : end + 36].lower()):
        return _kind(match)[0], True
    return "", False


def asked_for(text: str, words: set[str]) -> tuple[str, ...]:
    """The kinds of detail that an agent's message asks for."""
    question = "?" in text or "？" in text
    if text.isascii() and _ASKABLE.isdisjoint(words) and not words & {"namen", "nombre", "nom"}:
        return ()
    if not question and text.isascii() and _ASKING.isdisjoint(words) and len(words) > 6:
        return ()
    lower = text.lower()
    kinds = [match.lastgroup or "" for match in _OTHER_ASKED.finditer(lower)]
    for match in _ASKED.finditer(lower):
        kind, plain = _kind(match)
        if plain or match["numbered"]:
            kinds.append(kind)
    return tuple(dict.fromkeys(kinds))
