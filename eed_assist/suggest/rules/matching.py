"""Finding the phrases that rules are about, quickly however many there are."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby, takewhile

from eed_assist.language.quantities import LARGER_NUMBERS, quantities
from eed_assist.text import UNSPACED

_GAP = r"[\s\-‐‑–]"
_LETTER = rf"[^\W{UNSPACED}]"
_SEAM = re.compile(rf"{_GAP}+|(?<=\d)(?=[a-z])")
_OWN_NUMBER = "".join(f"(?<!{words}[ -])" for words in LARGER_NUMBERS)
_ATOMS = {" ": f"{_GAP}+", "\0": f"{_GAP}*", "\1": _OWN_NUMBER, "'": "['’]"}
# A phrase neither starts nor ends inside a word, a slot or a number: "5 kg" is not in "1.5 kg".
_START = rf"(?<!{_LETTER}(?={_LETTER}))(?![ ]|(?<=\d[.,])\d|(?<=\{{))"
_END = rf"(?<!{_LETTER}(?={_LETTER}))(?!(?<=\d)[.,]\d)"


def spelling(phrase: str) -> str:
    """One form for the ways to write a phrase. NUL marks a gap that is optional, as in "30day"."""
    lower = "".join(c.lower() if len(c.lower()) == 1 else c for c in phrase.replace("’", "'"))
    return re.sub(r"(?<=\d) (?=[a-z])", "\0", _SEAM.sub(" ", lower).strip())


def _key(phrase: str) -> str:
    """SOH marks a number word, which must not be the end of a larger number."""
    key = spelling(phrase)
    in_words = " " in key and key[0].isalpha() and any(not q.start for q in quantities(key))
    return "\1" * in_words + key


class Phrases:
    """Finds phrases as whole words, whatever their case, and with hyphens or spaces between.

    The pattern is a tree of shared beginnings, so a search does not try each phrase in turn.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._spelt = {key: phrase for phrase in phrases if (key := _key(phrase))}
        self.phrases: list[str] = []  # in the order of the pattern's groups
        tree = self._tree(sorted(self._spelt), 0) if self._spelt else ""
        self.pattern = re.compile(_START + tree + _END if tree else r"\A(?!)", re.IGNORECASE)

    def _tree(self, keys: list[str], depth: int) -> str:
        alike = takewhile(lambda two: two[0] == two[1], zip(keys[0], keys[-1], strict=False))
        shared = "".join(char for char, _ in alike)  # by all, as they are sorted
        stem = "".join(_ATOMS.get(char) or re.escape(char) for char in shared[depth:])
        depth = len(shared)
        longer = groupby((key for key in keys if key != shared), lambda key: key[depth])
        branches = [self._tree(list(group), depth) for _, group in longer]
        if len(branches) > 4:  # a branch is skipped fastest by a first letter of fixed case
            branches = [_either_case(branch) for branch in branches]
        if shared in self._spelt:  # last, so that the longest phrase wins
            self.phrases.append(self._spelt[shared])
            branches.append("()")
        return f"{stem}(?:{'|'.join(branches)})"

    def which(self, match: re.Match[str]) -> str:
        return self.phrases[(match.lastindex or 1) - 1]

    def within(self, text: str) -> list[str]:
        if not self.phrases:
            return []
        return [self.which(match) for match in self.pattern.finditer(text)]


def _either_case(branch: str) -> str:
    first = branch[0]
    return f"(?-i:[{first}{first.upper()}]){branch[1:]}" if "a" <= first <= "z" else branch


class Rephraser:
    """Puts new phrases in the place of old ones. Doing it twice changes nothing more."""

    def __init__(self, changes: Mapping[str, str]) -> None:
        self.old = Phrases(changes)
        self._new = {old: self._settled(old, changes, {old}) for old in self.old.phrases}
        # "returns" may become "free returns", which must then be left alone.
        whole = [new for new in self._new.values() if self.old.within(new)]
        self._all = Phrases([*whole, *self._new]) if whole else self.old

    def _settled(self, old: str, changes: Mapping[str, str], path: set[str]) -> str:
        """Last year's new phrase may be this year's old one."""

        def further(match: re.Match[str]) -> str:
            phrase = self.old.which(match)
            if phrase in path or len(path) > 3:
                return match[0]
            return self._settled(phrase, changes, path | {phrase})

        return self.old.pattern.sub(further, changes[old])

    def __call__(self, text: str) -> str:
        return self._all.pattern.sub(self._replacement, text) if self._new else text

    def _replacement(self, match: re.Match[str]) -> str:
        old = self._all.which(match)
        new = self._new.get(old, match[0])
        return new[:1].upper() + new[1:] if match[0][0].isupper() and old[0].islower() else new
