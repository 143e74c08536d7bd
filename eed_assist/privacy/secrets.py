"""What is surely a secret, and is destroyed before a chat is stored.

That cannot be undone, so whatever has another likely reading is left to `possible_secrets`.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

from msgspec.structs import replace

from eed_assist.chat import Turn
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import COMMON
from eed_assist.text import LETTER, UNSPACED

CARD, CODE, PASSWORD = "{card}", "{code}", "{password}"

_LANGUAGES = tomllib.loads(files(__package__).joinpath("secret_words.toml").read_text("utf-8"))


def _words(*kinds: str) -> list[str]:
    return [word for each in _LANGUAGES.values() for kind in kinds for word in each.get(kind, ())]


def _any(*kinds: str) -> str:
    """A pattern for any of some kinds' words, standing whole."""
    edge = r"(?:(?<![a-zà-я])|(?![a-zà-я]))"
    return f"{edge}(?:{'|'.join(sorted(_words(*kinds), key=len, reverse=True))}){edge}"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NAMES = _words("password", "pin", "code")
_NAME = _pattern(
    rf"(?<![/-])(?:(?P<password>{_any('password')})|(?P<pin>{_any('pin')})|{_any('code')})"
    r"(?! (?:manager|hint|policy|field|link|pad)\b)"
    r"(?P<suffix>[ -](?:code|number|nummer|no|value)\b)?(?: \(\w+\))?"
)
_OTHER = _pattern(_any("other"))
_OTHER_BEFORE = _pattern(rf"{_any('other')}(?: number| no\.?| id)?\s?(?:{_any('link')})?[\s:#]*$")
_MENTION_BEFORE = _pattern(rf"{_any('mention')} (?:\w+ ){{0,2}}$")
_REQUEST_BEFORE = _pattern(rf"{_any('request')} ?(?:[\w-]+ ){{0,3}}$|^\W*(?:\w+ ){{0,2}}$")
_CHANGED_BEFORE = _pattern(r"(?:changed|updated|\bset|(?:ve|\bi|\bwe|just) reset) (?:\w+ ){0,2}$")
_ISSUED_BEFORE = _pattern(r"\b(?:new|temporary|temp) (?:\w+ )?$")
_USED_BEFORE = _pattern(r"(?:\b(?:with|use|using|and|here is|here's)|,) (?:the |your )?(?:new )?$")
_OWNED_BEFORE = _pattern(r"(?:^|\s)(\S{3,64}) is (?:my|your|the) (?:\w+ )?$")
_FOUND_PIN = _pattern(rf"\b(?:have|found|know|remember) \w+ {_any('pin')}")
_CARD_TALK, _ADDRESS_TALK = _pattern(_any("card")), _pattern(_any("address"))
_DESCRIBING = _pattern(_any("describing"))

# What may follow a secret's name: "for the app", then a link, then the value.
_VALUE = rf"[^\s{UNSPACED}가-힣，。！？、；]{{3,64}}+"
_GIVEN = (
    rf"\s{{0,3}}(?:[\"“‘'`«](?P<quoted>[^\n\"”’'`»]{{3,64}})[\"”’'`»](?!\w)|(?P<value>{_VALUE}))"
    r"(?: (?P<next>\w+))?"
)
_LINKED = _pattern(
    r"(?P<aside> (?:for|on|of|to|from) (?:[\w@.-]+ ){0,3}?[\w@.-]+?|, [\w. ]{1,24}(?:,|(?=:)))??"
    rf"\s{{0,3}}(?P<link>(?:(?:has been|was|is) )?(?:(?:re)?set|changed) to:?|[:：=]"
    rf"|{_any('link')}\s?[:：]?|(?<= )to\b(?! \S+ is\b)){_GIVEN}"
)
_UNLINKED = _pattern(rf"(?P<aside>)(?P<link>)\s?[,#–—-]?{_GIVEN}")
_IN_NEXT_SENTENCE = _pattern(rf"(?P<aside>[^.?!]{{0,60}}[.!] )(?P<link>it(?: is|[’']?s)):?{_GIVEN}")
_HANDING_OVER = _pattern(rf"(?::|as follows\W*|here(?: is|'s) \w+ (?:\w+ )?{_any('password')}\W*)$")
_SENTENCE_END = re.compile(r"(?<=[.!?。！？\n])\s*(?=\S)")
_NUMBER = re.compile(r"(?<![\w/$€£.,:-])\d{3,}(?![\w/%]|[.,:-]\d)", re.ASCII)
_GUESS = _pattern(r"\b(?:either|try|maybe|it[’']?s|it is|be|\d{4}\?? or) (?=(\d{4})(?![\w/-]))")
_LONE_VALUE = _pattern(
    rf"(?:\w+[,.!] )?(?:(?:\w+ )?{_any('link')}:? ?)?[\"“']?(?P<value>{_VALUE})(?: \w+\W*)?"
)
_NO_PASSWORD = re.compile(
    r"[/\\]|@.+\.[a-z]{2,}$|\.[a-z]{2,4}$|^-"  # a path, an address, a file or an option
    r"|^\d+(?:-\d+)?[+-]?[a-z]{0,10}$(?<![a-z]{8})|^[A-Z]{2,5}\d?-?\d{1,3}$|^WPA"  # 8-20, AES256
)
# Letters with digits, a sign or mixed capitals inside, or longer than words are.
_PASSWORD_LIKE = re.compile(
    r"[^\W\d].*\d|\d.*[^\W\d]|\w[!#$%&*@+?]+\w|[a-z][A-Z].*[a-z][A-Z]|^[a-z]{19,}$"
)

_CARD = re.compile(r"(?<!\d)\d{4}(?:(?:\s?[.–-]\s?|\s{1,2})?\d){9,15}(?!\d)")
_ISSUERS = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{18}"
)
_IN_LONGER_VALUE = re.compile(r"(?:\d{4}[ -]|[A-Za-z\d]-|[A-Za-z+/=])$")
_IN_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4})* ?$")
_AFTER_CARD = _pattern(
    r"[\s,;|/]+(?:(?:exp\w*|valid)\D{0,8})?(?:0?[1-9]|1[0-2]) ?[/. -] ?(?:20)?\d\d"
    r"[\s,;|/]+(?:and |code:? )?(\d{3,4})(?![\w/]|[.,]\d| [a-z])"
)
_DIGITS = re.compile(r"\d{4}")


def card_number(digits: str) -> str:
    """The card number that a run of digits starts with, if any. An expiry date may follow it."""
    from stdnum import luhn

    for gap in reversed(list(re.finditer(r"(?<=\d)(?!\d)", digits))):
        bare = "".join(str(int(digit)) for digit in digits[: gap.start()] if digit.isdecimal())
        if _ISSUERS.fullmatch(bare) and luhn.is_valid(bare):
            return digits[: gap.start()]
    return ""


def _cards(text: str, asked: str) -> Iterator[tuple[str, str]]:
    """One long number in ten passes a card's checksum, so its setting must allow a card too."""
    at = card_end = 0
    while match := _CARD.search(text, at):
        start, at = match.start(), match.start() + 1
        if not (number := card_number(match[0])):
            continue
        end = start + len(number)
        before = text[max(card_end, start - 40) : start]
        if _IN_IBAN.search(before) or number.count(".") == 1:  # or a decimal fraction
            continue
        if not _CARD_TALK.search(f"{asked[-200:]} {before} {text[end : end + 40]}"):
            named = _OTHER_BEFORE.search(before) or (not before and _OTHER.search(asked[-80:]))
            unusual = number.isdecimal() and (named or len(number) not in (15, 16))
            if unusual or _IN_LONGER_VALUE.search(before):
                continue
        at = card_end = end
        yield number, CARD
        if code := _AFTER_CARD.match(text, end):
            yield code[1], CODE


def _is_code(name: re.Match[str], value: str, around: str) -> bool:
    if not value.isdecimal():
        return False
    if not name["pin"]:
        return len(value) in (3, 4)
    if len(value) == 6 and not _CARD_TALK.search(around):  # India's postcodes are called PINs
        after_place = re.search(
            r"[A-Z]\w+ ?[,-] $", name.string[max(0, name.start() - 30) : name.start()]
        )
        return not ("code" in name[0].lower() or after_place or _ADDRESS_TALK.search(around))
    return 4 <= len(value) <= 8


def _looks_like_password(value: str) -> bool:
    if value.isdecimal():
        return len(value) >= 4
    if value.isalpha() and _is_ordinary(value):
        return False
    return len(value) >= 5 and bool(_PASSWORD_LIKE.search(value)) and not _NO_PASSWORD.search(value)


def _is_ordinary(word: str) -> bool:
    return word.lower() in COMMON or bool(_DESCRIBING.fullmatch(word))


def _bare(value: str) -> str:
    return value.strip("*").rstrip(".,;:)\"'`”?")


def _stated(name: re.Match[str]) -> Iterator[str]:
    """The values that a sentence gives for a secret that it names."""
    text = name.string
    before = text[max(0, name.start() - 80) : name.start()]
    around = before + text[name.start() : name.end() + 80]
    if owned := _OWNED_BEFORE.search(before):
        value = owned[1]
        if _looks_like_password(value) if name["password"] else _is_code(name, value, around):
            yield value
    if name["pin"] and not _MENTION_BEFORE.search(before):  # "I found my PIN. Try 1234 or 1243."
        after = _OTHER.split(text[name.end() : name.end() + 80])[0]
        yield from (value for value in _GUESS.findall(after) if _is_code(name, value, around))
    issued = _ISSUED_BEFORE.search(before)
    forms = (_LINKED, _IN_NEXT_SENTENCE, _UNLINKED) if issued else (_LINKED, _UNLINKED)
    said = next(filter(None, (form.match(text, name.end()) for form in forms)), None)
    if not said or SLOT.search(said["quoted"] or said["value"]):
        return
    value = said["quoted"] or _bare(said["value"])
    ends = value != said["value"] or not said["next"]
    only_mentioned = said["link"] == "to" or _MENTION_BEFORE.search(before)
    if only_mentioned and not _CHANGED_BEFORE.search(before):
        return
    if not ends and _DESCRIBING.fullmatch(said["next"]) and re.fullmatch(r"[A-Z][a-z]+\d+", value):
        return  # "is Base64 encoded"
    if not name["password"]:
        values = [value.rstrip("!"), *re.findall(r"^ from (\d+)$", said["aside"] or "")]
        yield from (value for value in values if _is_code(name, value, around))
    elif not said["link"]:
        if (not before or _USED_BEFORE.search(before)) and _looks_like_password(value):
            yield value
    elif _looks_like_password(value):
        yield value
    elif not all(map(_is_ordinary, re.findall(r"\w+", value))):
        line_ends = not text[said.end() : said.end() + 3].strip(" .").partition("\n")[0]
        labelled = said["link"] in ":：=" and line_ends and not said["next"]
        plain = value.rstrip("!").isalpha() and (
            labelled or (ends and issued and not said["aside"])
        )
        if plain or said["quoted"]:
            yield value.rstrip("!")


def _sentence_before(name: re.Match[str]) -> str:
    return _SENTENCE_END.split(name.string[: name.start() + 1])[-1][:-1]


def _answered(question: str, answer: str) -> Iterator[tuple[str, str]]:
    """The secrets in a short answer to a request for them."""
    names = [
        name
        for name in _NAME.finditer(question)
        if not _MENTION_BEFORE.search(before := _sentence_before(name))
        and (
            _REQUEST_BEFORE.search(before) or not name["password"] or _HANDING_OVER.search(question)
        )
    ]
    if not names:
        return
    name = names[-1]
    sentence = _sentence_before(name)
    others = [other.start() for other in _OTHER.finditer(question, name.start() - len(sentence))]
    if len(_SENTENCE_END.split(question[name.end() :])) > 1 and question.endswith("?"):
        return  # something else was asked since
    if name["password"]:
        given = None if others else _LONE_VALUE.fullmatch(answer)
        if given and _looks_like_password(value := _bare(given["value"])):
            yield value, PASSWORD
        return
    numbers = list(_NUMBER.finditer(answer))
    if len(numbers) == len(others) + 1:  # they are given in the order in which they were asked for
        number = numbers[sum(start < name.start() for start in others)]
        if not _OTHER_BEFORE.search(answer[: number.start()]) and _is_code(
            name, number[0], question
        ):
            yield number[0], CODE


def _names_a_secret(text: str) -> bool:
    return any(map(text.lower().__contains__, _NAMES))


def secrets_in(text: str, asked: str = "") -> dict[str, str]:
    """The secrets in a text, each with its slot. `asked` is the message that it may answer."""
    found = dict(_cards(text, asked)) if _DIGITS.search(text) else {}
    if _names_a_secret(text):
        for name in _NAME.finditer(text):
            found |= dict.fromkeys(_stated(name), PASSWORD if name["password"] else CODE)
    if len(text) <= 80 and _names_a_secret(asked):
        found |= _answered(asked[-300:].strip(), text.strip())
    return found


def scrub(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """The turns with each secret as its slot, also where another message repeats it."""
    turns = tuple(turns)
    whole = "\n".join([turn.text for turn in turns])
    if not (_names_a_secret(whole) or _CARD.search(whole)):
        return turns
    found: dict[str, str] = {}
    asked, since = "", 0
    for turn in turns:
        # An agent may announce a password first, as a customer may say "sure" first.
        open_question = since < 3 and (turn.role == "customer" or _HANDING_OVER.search(asked[-60:]))
        found |= secrets_in(turn.text, asked if open_question else "")
        since += 1
        if turn.role == "agent" or _FOUND_PIN.search(turn.text[-80:]):
            asked, since = turn.text, 0
    if not found:
        return turns
    secrets = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
    pattern = re.compile(secrets)
    return tuple(
        replace(turn, text=pattern.sub(lambda m: _slot(m, found), turn.text)) for turn in turns
    )


def _slot(match: re.Match[str], slots: Mapping[str, str]) -> str:
    """The secret's slot, unless these characters are part of another word, number or slot."""
    slot = slots[match[0]]
    before = match.string[max(0, match.start() - 40) : match.start()]
    after = match.string[match.end() : match.end() + 2]
    if slot == CARD:
        other = before[-1:].isdecimal() or after[:1].isdecimal()
    elif slot == CODE:
        other = bool(
            re.search(r"(?:[\d$€£]|\d[.,:-])$", before)
            or re.match(r"[A-Za-z\d%]|[.,:-]\d", after)
            or _OTHER_BEFORE.search(before)
        )
    else:
        other = bool(re.search(rf"(?![가-힣]){LETTER}|^\{{\}}$", before[-1:] + after[:1]))
    return match[0] if other else slot


def count_removed(original: Iterable[Turn], scrubbed: Iterable[Turn]) -> Counter[str]:
    """How often `scrub` put each slot in."""
    counts = Counter[str]()
    for old, new in zip(original, scrubbed, strict=True):
        if old.text != new.text:
            counts.update(
                {s: new.text.count(s) - old.text.count(s) for s in (CARD, CODE, PASSWORD)}
            )
    return +counts
