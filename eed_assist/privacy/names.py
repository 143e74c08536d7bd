"""The signs, within one message, that some words are a person's name."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.words import BLANK, COMMON, TWO_WAY, listed, pieces

Sign = Literal[
    "introduced",  # my name is X
    "presented",  # I'm X; X here
    "greeted",  # thanks, X
    "addressed",  # okay, X.  X, one moment
    "titled",  # Mr X
    "signed",  # regards, X
    "related",  # my wife X
    "recipient",  # to X, for X
    "filed",  # under X
    "doctor",  # Dr X, who is the team's or a venue's
    "told",  # your name is X
    "username",
    "answer",  # to a security question
    "alone",  # the whole message
    "set_off",  # between punctuation, or after "it's"
    "none",
]


class Clue(msgspec.Struct, gc=False):
    """Up to four words in a row that could be a name."""

    text: str
    words: tuple[str, ...]  # in lower case
    sign: Sign
    strange: bool  # no word of it is known as anything but a name
    capital: bool
    closed: bool  # punctuation or the message's end follows
    last: bool = False  # nothing at all follows, so it may be half typed


TITLES = listed("mr mrs ms miss mx mister sir herr frau señor señora sr sra monsieur madame mme")
_SHORT_TITLES = listed("mr mrs ms mx sr sra mme")
GREETINGS = listed("""
    no_worries no_problem re_welcome are_welcome take_care nice_day great_day good_day
    hi hello hey hiya dear thanks thank_you thankyou thx ty bye goodbye greetings good_morning
    good_afternoon good_evening welcome_back cheers hallo danke dank guten_tag liebe lieber hola
    gracias bonjour bonsoir merci ciao grazie buongiorno olá obrigado obrigada hoi bedankt hej tack
    merhaba teşekkürler cześć dziękuję привет здравствуйте спасибо добрый_день дякую γεια ευχαριστώ
    مرحبا شكرا שלום תודה नमस्ते धन्यवाद
""")
_ASIDES = listed("""
    ok okay alright sure great perfect sorry welcome yes no day night evening weekend
    one moment please that you much today course certainly right awesome excellent understand it
    patience waiting care help pleasure there again well good oh so information
""")
_INTRODUCTIONS = listed("""
    name_is name_s my_names name_was named_is ich_heiße ich_heisse name_ist me_llamo
    nombre_es m_appelle nom_est mi_chiamo nome_è nome_é me_chamo naam_is ik_heet jag_heter
    nazywam_się na_imię adım зовут звати λένε اسمي שמי मेरा_नाम
""")
_PRESENTATIONS = listed("""
    i_m i_am im this_is speaking_with chatting_with speaking_to talking_to ich_bin hier_ist soy
    je_suis sono sou ik_ben это я
""")
_SIGN_OFFS = listed("""
    regards sincerely best wishes cheers thanks you grüße gruß grüßen saludos atentamente
    cordialement saluti groet уважением
""")
_RELATIONS = listed("""
    wife husband son daughter mother father mom mum dad sister brother friend partner colleague
    boyfriend girlfriend neighbor neighbour kid cousin aunt uncle grandma grandpa roommate boss
    spoke_to spoke_with talked_to driver_is account_of belongs_to recipient_is
""")
# "Thanks for contacting Acme, X."
_BEFORE_TEAM = listed("""
    for_contacting for_choosing for_calling for_using for_visiting shopping_with shopping_at
    welcome_to
""")
_NAME_OWNERS = listed("my full first last customer and id yes sure ok okay hi hello")
_PARTICLES = listed("de del la van von der den da di du le bin al el")
_LINKS = listed("is was s be will would as it")
_SLIPS = listed("agian agin thre ther tehre fro fot fore yuo sou soo sooo vey verry")
_DASHED = re.compile(r"(?:[.!?] +|\n ?)[-–—~]{1,2} ?$| \^$")
_CUES = {phrase.split()[-1] for phrase in GREETINGS | _INTRODUCTIONS} | TITLES | _SLIPS
_SPEAKING = listed("is are speaking chatting talking")
_JOINS = frozenset({" ", "  ", "-", "'", "’"})
_STOPS = re.compile(rf"\s*(?:[,!?;:)(\n。，！？،{BLANK}]|\.(?![^\s.])|\s[-–—]|[^\w\s]*$)")
# Words that are reason enough to look closely at a message with no strange word in it.
TRIGGERS = (
    {phrase.split()[-1] for phrase in GREETINGS} - {"you"} | {"thank"} | TITLES | _RELATIONS
    | listed("regards sincerely driver answer dr spoke")
)  # fmt: skip

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟"
    "谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤張劉陳楊黃趙吳孫"
)
_HAN, _KANA = "\u4e00-\u9fff", "\u30a0-\u30ff"
_FULL = rf"(?:欧阳|司马|上官|诸葛|[{_SURNAMES}])[{_HAN}]{{1,2}}"
_PAUSE = rf"(?![{_HAN}])"
HONORIFIC = "先生|女士|小姐|様|さま|さん|님"
# Compiled on first use, since wide character classes would slow every launch.
_UNSPACED_CLUES: list[tuple[Sign, str]] = [
    (
        "introduced",
        (
            r"(?:(?<![帮给替])我叫|我的名字[是叫]|姓名[是为:：] ?|收件人[是:：] ?)"
            r"(?![了个车的你您])"
            rf"([{_HAN}]{{2,4}}{_PAUSE}|{_FULL})|我姓([{_HAN}])|我是(?:客服)?(小[{_HAN}]|{_FULL}){_PAUSE}"
            rf"|([{_HAN}{_KANA}]{{1,8}})と申します|名前は([{_HAN}{_KANA}]{{2,8}})です"
            r"|이름은 ([가-힣]{2,4}?)(?:입니다|이에요|예요)"
        ),
    ),
    (
        "titled",
        (
            rf"(?:(?<![{_HAN}])|(?<=[好谢的]))((?![好谢])[{_SURNAMES}][{_HAN}]{{0,2}}?|谢(?!谢))"
            rf"(?:先生|女士|小姐)(?:{_PAUSE}|(?=[您你请好]))"
            rf"|(?<![{_HAN}{_KANA}])(?![客皆奥同仕模多])([{_HAN}{_KANA}]{{1,8}})(?:様|さま|さん)"
            r"|(?<![가-힣])(?!고객|회원|손|선생|사장)([가-힣]{2,4}) ?(?:고객)?님"
        ),
    ),
    (
        "greeted",
        (
            r"(?:[您你]好|谢谢[您你]?)[，, ]?(?!谢|周边|周[一二三四五六日末]|高兴|方便|向您)"
            rf"({_FULL})(?=[，,！!。]|$)"
            rf"|^(?!谢谢|周[一二三四五六日末])({_FULL})[，, ]?[您你]好"
        ),
    ),
    ("alone", rf"^(?!谢谢)({_FULL})[。.]?$"),
]


def _sign(
    before: list[str], gap: str, after: str, following: list[str], alone: bool, capital: bool
) -> Sign:
    """What the three words and the gap before a run, and what follows it, say about it."""
    third, second, first = before
    two, mark = f"{second} {first}", gap.strip()
    if mark in ("", ":", "-", "="):
        if two in _INTRODUCTIONS or first in _INTRODUCTIONS or (first == "name" and mark):
            owner = third if second == "name" else second
            if first != "name" and second != "name":
                return "introduced"
            if owner in ("your", "user", "maiden", "her", "his"):
                signs: dict[str, Sign] = {"your": "told", "user": "username", "maiden": "answer"}
                return signs.get(owner, "related")
            if owner == "s":
                return "related"
            return "introduced" if not owner or owner in _NAME_OWNERS else "set_off"
        subject = first if mark else second if first in _LINKS else ""
        if subject in ("username", "answer"):
            return "username" if subject == "username" else "answer"
    if capital and two in ("first name", "last name", "call me"):
        return "introduced"
    if following in (["is", "my", "name"], ["is", "the", "name"]) and (not first or mark):
        return "introduced"
    if first in ("dr", "doctor") and mark in ("", "."):
        greeted = second in GREETINGS or f"{third} {second}" in GREETINGS
        return "titled" if greeted else "doctor"
    if first in TITLES and (not mark or (mark == "." and first in _SHORT_TITLES)):
        return "titled" if first != "ms" or mark or capital else "none"
    if not following[0] and (
        (first in _SIGN_OFFS and ("\n" in gap or first not in ("you", "thanks", "cheers", "best")))
        or (first and _DASHED.search(gap[-8:]))
    ):
        return "signed"
    if mark in ("", ",", "،") and "\n" not in gap:
        if first in GREETINGS or two in GREETINGS:
            return "greeted"
        if (first in _RELATIONS and second in ("my", "your", "our", "good")) or two in _RELATIONS:
            return "related"
        if two in ("is this", "are you") or (third == "i" and first in ("with", "to")):
            return "told" if capital and second in _SPEAKING and "?" in after else "recipient"
        if not mark and (first in _PRESENTATIONS or two in _PRESENTATIONS):
            return "presented"
    if alone:
        return "alone"
    opens = not first or (mark[-1:] in (".", "!", "?") and len(first) > 1)
    if following[0] == "here" and (opens or mark):
        return "presented"
    courtesy = f"{third} {second}" in _BEFORE_TEAM
    if (
        (first in _ASIDES and mark in ("", ","))
        or (opens and after.startswith(","))
        or (mark == "," and (first in COMMON or courtesy) and after[:1] in ("?", "!", "."))
        or (first and not second and first not in COMMON and after[:1] in ("!", ","))
    ):
        return "addressed"
    if first in ("to", "with", "for", "by", "under") and not mark:
        return "filed" if first == "under" else "recipient"
    return "set_off" if opens or mark or first in _LINKS or first == "its" else "none"


def _run_end(parts: list[str], lower: list[str], start: int, named: bool, lexicon: Lexicon) -> int:
    """The place after the last word that could belong to the name that begins at `start`."""
    capital, end = parts[2 * start + 1][0].isupper(), start + 1
    while (low := lower[end + 3]) and parts[2 * end] in _JOINS:
        word, following = parts[2 * end + 1], lower[end + 4]
        particle = low in _PARTICLES and following and parts[2 * end + 2] == " "
        if not (particle and (following not in lexicon.known or word.istitle())):
            if low in _CUES or (len(low) == 1 and word.islower() and low != "o"):
                break
            if low in COMMON:  # An, Do and Ma are surnames too
                return end + (capital and len(low) == 2 and word.istitle() and not following)
            if word[0].isupper():
                fits = capital or named or lexicon.known.isdisjoint((low, lower[start + 3]))
            elif low in lexicon.ordinary:
                fits = named and not capital and low in TWO_WAY
            else:
                fits = named or not capital or not following
            if not fits:
                break
        end += 1
    return end


def find_clues(text: str, lexicon: Lexicon) -> Iterator[Clue]:
    """The runs of words in a message that could be a name, each with what speaks for it."""
    parts = pieces(text)
    lower = ["", "", ""] + [word.lower() for word in parts[1::2]] + ["", "", ""]
    count, known, ordinary = len(lower) - 6, lexicon.known, lexicon.ordinary
    end = 0
    for start in [index for index in range(count) if lower[index + 3] not in COMMON]:
        low, word, gap = lower[start + 3], parts[2 * start + 1], parts[2 * start]
        if start < end or (len(low) == 1 and parts[2 * start + 2] not in ("'", "’")):
            continue
        capital = word[0].isupper() or (not word[0].islower() and low not in known)
        before = lower[start : start + 3]
        named = before[1] == "name" or before[2] in _INTRODUCTIONS or count <= 3
        if not (capital or named or low not in ordinary or low in TWO_WAY):
            continue
        if low in _CUES or gap.endswith(("/", "_")):
            continue
        end = _run_end(parts, lower, start, named, lexicon)
        words = tuple(lower[start + 3 : end + 3])
        if len(words) > 4:
            continue
        after, following = parts[2 * end], lower[end + 3]
        alone = start == 0 and end == count and not any(map(str.isalpha, gap + after))
        sign = _sign(before, gap, after, lower[end + 3 : end + 6], alone, word.istitle())
        if sign == "addressed" and start > 1 and gap == " " == parts[2 * start - 2]:
            sign = "none" if parts[2 * start - 1].istitle() else sign  # within a title
        if sign == "titled" and parts[2 * start - 1] == "MS" and not word.isupper():
            sign = "none"
        strange = all(w not in known or w in TWO_WAY or (len(w) < 4 and w != low) for w in words)
        closed = not following or bool(after.strip(" ") and _STOPS.match(after + "x"))
        last = not following and not after
        run = parts[2 * start + 1 : 2 * end]
        yield Clue("".join(run), words, sign, strange, capital, closed, last)
        if not capital and len(words) > 2 and (tail := "".join(run[2:])).istitle():
            # The first word may be only a slip of the keys: "undre Jo Varga".
            yield Clue(tail, words[1:], "none", strange, True, closed, last)


def find_unspaced_clues(text: str) -> Iterator[Clue]:
    """The same for Chinese, Japanese and Korean, where a name is not a word of its own."""
    for sign, pattern in _UNSPACED_CLUES:
        for match in re.finditer(pattern, text):
            name = match[match.lastindex or 0]
            yield Clue(name, (name,), sign, True, True, True)
