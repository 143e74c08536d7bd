"""What is surely a secret, and is destroyed before a chat is stored.

That cannot be undone, so whatever has another likely reading is left to `possible.py`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.cards import CARD, CARD_DIGITS, CODE, cards_in, split_cards
from eed_assist.privacy.secrets.secret_words import (
    CARD_TALK,
    OTHER,
    OTHER_BEFORE,
    caseless,
    listed_words,
    words_pattern,
)
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import COMMON
from eed_assist.text import LETTER, UNSPACED

PASSWORD = "{password}"

_NAMES = listed_words("password", "pin", "code")
_NAME = caseless(
    rf"(?<![/-])(?:(?P<password>{words_pattern('password')})|(?P<pin>{words_pattern('pin')})"
    rf"|{words_pattern('code')})"
    r"(?! (?:manager|hint|policy|field|link|pad)\b)"
    r"(?P<suffix>[ -](?:code|number|nummer|no|value)\b)?(?: \(\w+\))?"
)
_MENTION_BEFORE = caseless(rf"{words_pattern('mention')} (?:\w+ ){{0,2}}$")
_REQUEST_BEFORE = caseless(rf"{words_pattern('request')} ?(?:[\w-]+ ){{0,3}}$")
_FIRST_WORDS = caseless(r"\W*(?:\w+ ){0,2}")
_VERB_AFTER = caseless(r" (?!(?:please|pls|for|of|is|again)\b)[a-z]")
_YES_OR_NO = caseless(r"\W*(?:did|does|has|have|is|was|were|are) ")
_ASKS_FOR_VALUE = caseless(r"\b(?:what|tell|give|send|provide|share|(?:i|we) (?:have|get))\b")
_OWNER_BEFORE = caseless(rf"{words_pattern('owner')} (?:\w+ )?$")
_COUNTED, _REPLY = caseless(words_pattern("counted")), caseless(words_pattern("reply"))
_CHANGED_BEFORE = caseless(r"(?:changed|updated|\bset|(?:ve|\bi|\bwe|just) reset) (?:\w+ ){0,2}$")
_ISSUED_BEFORE = caseless(r"\b(?:new|temporary|temp) (?:\w+ )?$")
_USED_BEFORE = caseless(r"(?:\b(?:with|use|using|and|here is|here's)|,) (?:the |your )?(?:new )?$")
_OWNED_BEFORE = caseless(r"(?:^|\s)(\S{3,64}) is (?:my|your|the) (?:\w+ )?$")
_FOUND_PIN = caseless(rf"\b(?:have|found|know|remember) \w+ {words_pattern('pin')}")
_ADDRESS_TALK = caseless(words_pattern("address"))
_DESCRIBING = caseless(words_pattern("describing"))

# What may follow a secret's name: "for the app", then a link, then the value.
_VALUE = rf"[^\s{UNSPACED}가-힣，。！？、；]{{3,64}}+"
_SPELT_OUT = r"\d(?:[ -]\d){2,7}(?![\w-]| \d)"  # 4 8 2 6
_GIVEN = (
    rf"\s{{0,3}}(?:[\"“‘'`«](?P<quoted>[^\n\"”’'`»]{{3,64}})[\"”’'`»](?!\w)"
    rf"|(?P<value>{_SPELT_OUT}|{_VALUE}))"
    r"(?: (?P<next>\w+))?"
)
_LINKED = caseless(
    r"(?P<aside> (?:for|on|of|to|from) (?:[\w@.-]+ ){0,3}?[\w@.-]+?|, [\w. ]{1,24}(?:,|(?=:)))??"
    rf"\s{{0,3}}(?P<link>(?:(?:has been|was|is) )?(?:(?:re)?set|changed) to:?|[:：=]"
    rf"|{words_pattern('link')}\s?[:：]?|(?<= )to\b(?! \S+ is\b)){_GIVEN}"
)
_UNLINKED = caseless(rf"(?P<aside>)(?P<link>)\s?[,#–—-]?{_GIVEN}")
_IN_NEXT_SENTENCE = caseless(rf"(?P<aside>[^.?!]{{0,60}}[.!] )(?P<link>it(?: is|[’']?s)):?{_GIVEN}")
_HANDING_OVER = caseless(
    rf"(?::|as follows\W*|here(?: is|'s) \w+ (?:\w+ )?{words_pattern('password')}\W*)$"
)
# Unlike `sentences.py`, this cuts at every stop, so that "Did it help?Your PIN please" still asks
# for a PIN.
_SENTENCE_END = re.compile(r"(?<=[.!?。！？\n])\s*(?=\S)")
_NUMBER = re.compile(rf"(?<![\w/$€£.,:-])(?:\d{{3,}}|{_SPELT_OUT})(?![\w/%]|[.,:-]\d)", re.ASCII)
_GUESS = caseless(r"\b(?:either|try|maybe|it[’']?s|it is|be|\d{4}\?? or) (?=(\d{4})(?![\w/-]))")
_LONE_VALUE = caseless(
    rf"(?:\w+[,.!] )?(?:(?:\w+ )?{words_pattern('link')}:? ?)?"
    rf"[\"“']?(?P<value>{_VALUE})(?: \w+\W*)?"
)
_NO_PASSWORD = re.compile(
    r"[/\\]|@.+\.[a-z]{2,}$|\.[a-z]{2,4}$|^-"  # a path, an address, a file or an option
    r"|^\d+(?:-\d+)?[+-]?[a-z]{0,10}$(?<![a-z]{8})|^[A-Z]{2,5}\d?-?\d{1,3}$|^WPA"  # 8-20, AES256
    r"|^(?i:err(?:or)?|http|status)[-_#]?\d+$|^1[Pp]assword$"
)
# Letters with digits, a sign or mixed capitals inside, or longer than words are.
_PASSWORD_LIKE = re.compile(
    r"[^\W\d].*\d|\d.*[^\W\d]|\w[!#$%&*@+?]+\w|[a-z][A-Z].*[a-z][A-Z]|^[a-z]{19,}$"
)

_DIGITS = re.compile(r"\d{4}")


def _is_code(name: re.Match[str], value: str, around: str) -> bool:
    if re.fullmatch(_SPELT_OUT, value):
        value = value[::2]
    if not value.isdecimal():
        return False
    if not name["pin"]:
        return len(value) in (3, 4)
    if len(value) == 6 and not CARD_TALK.search(around):  # India's postcodes are called PINs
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
    if re.search(r"-[a-z]{6,}$", value) and _DESCRIBING.fullmatch(value.rpartition("-")[2]):
        return False  # "2FA-protected"
    return len(value) >= 5 and bool(_PASSWORD_LIKE.search(value)) and not _NO_PASSWORD.search(value)


def _is_ordinary(word: str) -> bool:
    return word.lower() in COMMON or bool(_DESCRIBING.fullmatch(word))


def _bare(value: str) -> str:
    return value.strip("*").rstrip(".,;:)\"'`”?")


def _counts_something_else(
    name: re.Match[str], said: re.Match[str], before: str, around: str
) -> bool:
    """Whether a number after "pin" or "code" is no secret, but a length or a model number."""
    noun = said["next"] if (said["value"] or "").isdecimal() else None
    if noun and _COUNTED.fullmatch(noun):
        return True
    if not said["link"] and " " in (said["value"] or ""):  # "pin 1 2 3 4"
        return name[0] == "pin" and not _OWNER_BEFORE.search(before)
    if name[0] != "pin" or said["link"] in (":", "=") or CARD_TALK.search(around):
        return False
    kind = re.search(r"\b(?:the|an?) ([a-z]+) $", before, re.IGNORECASE)  # "the enamel pin"
    words = [noun, kind and not said["link"] and kind[1]]
    return not _OWNER_BEFORE.search(before) and any(w and not _is_ordinary(w) for w in words)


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
        after = OTHER.split(text[name.end() : name.end() + 80])[0]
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
        if _counts_something_else(name, said, before, around):
            return
        values = [value.rstrip("!"), *re.findall(r"^ from (\d+)$", said["aside"] or "")]
        yield from (value for value in values if _is_code(name, value, around))
    elif not said["link"]:
        # Some languages have no word for "is".
        given = not before or _USED_BEFORE.search(before) or (ends and _OWNER_BEFORE.search(before))
        if given and _looks_like_password(value):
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


def _is_requested(name: re.Match[str]) -> bool:
    """Whether a question asks for a secret, and not about it: "Did the password work?" """
    before, has_verb = _sentence_before(name), _VERB_AFTER.match(name.string, name.end())
    if _MENTION_BEFORE.search(before) or (
        _YES_OR_NO.match(before) and (has_verb or name["password"])
    ):
        return False
    return bool(
        not name["password"]
        or _REQUEST_BEFORE.search(before)
        or (_FIRST_WORDS.fullmatch(before) and not has_verb)
        or _HANDING_OVER.search(name.string)
    )


def _answered(question: str, answer: str) -> Iterator[tuple[str, str]]:
    """The secrets in a short answer to a request for them."""
    names = list(filter(_is_requested, _NAME.finditer(question)))
    if not names:
        return
    name = names[-1]
    sentence = _sentence_before(name)
    others = [other.start() for other in OTHER.finditer(question, name.start() - len(sentence))]
    if len(_SENTENCE_END.split(question[name.end() :])) > 1 and question.endswith("?"):
        return  # something else was asked since
    if name["password"]:
        given = None if others else _LONE_VALUE.fullmatch(answer)
        value = _bare(given["value"]) if given else ""
        # A plain word is one only if it is all that answers a direct question.
        direct = _ASKS_FOR_VALUE.search(sentence) and re.fullmatch(
            r"\W*(?:please\W*)?", question[name.end() :]
        )
        alone = re.fullmatch(r"(?i)(?:it[’']?s |it is )?[a-z]{6,}\.?", answer)
        plain = direct and alone and not (_is_ordinary(value) or _REPLY.fullmatch(value))
        if value and (plain or _looks_like_password(value)):
            yield value, PASSWORD
        return
    numbers = list(_NUMBER.finditer(answer))
    if len(numbers) == len(others) + 1:  # they are given in the order in which they were asked for
        number = numbers[sum(start < name.start() for start in others)]
        if not OTHER_BEFORE.search(answer[: number.start()]) and _is_code(
            name, number[0], question
        ):
            yield number[0], CODE


def _names_a_secret(text: str) -> bool:
    return any(map(text.lower().__contains__, _NAMES))


def secrets_in(text: str, asked: str = "") -> dict[str, str]:
    """The secrets in a text, each with its slot. `asked` is the message that it may answer."""
    found = dict(cards_in(text, asked)) if _DIGITS.search(text) else {}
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
    if not (_names_a_secret(whole) or CARD_DIGITS.search(whole)):
        return turns
    found = dict(split_cards(turns))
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
            or OTHER_BEFORE.search(before)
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
