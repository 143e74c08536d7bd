"""One chat in the making: two people, their habits of writing, and the details of their case.

Wording is given as one phrasing a line, with the team's usual one first. In a phrasing, [this|that]
is a choice and {order} is a detail of the case.
"""

import re
from datetime import UTC, datetime, timedelta
from random import Random

from eed_assist.chat import Role, Turn
from exports.demo_chats import cast

FIRST_DAY, DAYS = datetime(2026, 3, 2, tzinfo=UTC), 240
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_PLAIN_WORD = re.compile(r"(?<![\w{])[a-z]{5,}(?![\w}])")
_LONG_FORMS = {"I'm": "I am", "I've": "I have", "I'll": "I will", "can't": "cannot"}
_LONG_FORMS |= {"don't": "do not", "You're": "You are", "you'll": "you will", "We'll": "We will"}


class Talk:
    def __init__(self, random: Random, when: float) -> None:
        self.random = random
        self.turns: list[Turn] = []
        self.known: set[str] = set()  # the details that the customer has given
        self.staff = random.choices(cast.AGENTS, [agent.share for agent in cast.AGENTS])[0]
        self._hasty = self.chance(0.35)
        self._clock = FIRST_DAY + timedelta(int(when * DAYS), hours=random.uniform(8, 17.5))
        self._details = self._invent_details()

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def branch(self, **odds: int) -> str:
        return self.random.choices(list(odds), list(odds.values()))[0]

    def phrase(self, wording: str) -> str:
        return self.random.choice(_lines(wording))

    def customer(self, wording: str) -> None:
        text = self._expand(self.phrase(wording))
        self.known.update(re.findall(r"\{(\w+)\}", text))
        if self.chance(0.3 if self._hasty else 0.06):
            text = self._mistyped(text)
        if self._hasty:
            text = re.sub(r"(?<=\w)'(?=\w)|[.,]$", "", text.lower())
        self._say("customer", text)

    def agent(self, wording: str) -> None:
        """Agents mostly use the team's wording or a favorite of their own."""
        lines = [line for line in _lines(wording) if "{name}" not in line or self._named()]
        favorite = Random(self.staff.name + lines[0]).choice(lines)
        own = favorite if self.chance(0.6) else self.random.choice(lines)
        text = self._expand(lines[0] if self.chance(self.staff.house_style) else own)
        if self.staff.manner == "formal":
            for short, long in _LONG_FORMS.items():
                text = text.replace(short, long)
            text = text.replace("!", ".")
        elif self.staff.manner == "brisk":
            text = text.removesuffix(".")
        elif self.staff.manner == "warm" and text.endswith("!") and self.chance(0.4):
            text += " :)"
        self._say("agent", text)

    def _named(self) -> bool:
        return bool(self.known & {"name", "full_name"})

    def _say(self, role: Role, text: str) -> None:
        self._clock += timedelta(seconds=self.random.randint(8, 70))
        time = self._clock.strftime("%Y-%m-%dT%H:%M:%SZ")
        author = self.staff.name if role == "agent" else None
        self.turns.append(Turn(role, text.format_map(self._details), time, author))

    def _expand(self, text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), text)
        return " ".join(text.split())

    def _mistyped(self, text: str) -> str:
        if not (words := list(_PLAIN_WORD.finditer(text))):
            return text
        word = self.random.choice(words)
        at = self.random.randrange(word.start() + 1, word.end() - 1)
        one, other = text[at], text[at + 1]
        return (
            text[:at] + self.random.choice([other + one, other, one * 2 + other]) + text[at + 2 :]
        )

    def _invent_details(self) -> dict[str, str]:
        pick, number = self.random.choice, self.random.randint
        name, surname = pick(cast.FIRST_NAMES), pick(cast.SURNAMES)
        mailbox = pick([f"{name}.{surname}", f"{name[0]}{surname}", f"{name}{number(10, 99)}"])
        size = number(0, len(cast.SIZES) - 2)

        def day(offset: int) -> str:
            then = self._clock + timedelta(offset)
            return f"{then:%B} {then.day}"

        return {
            "agent": self.staff.name,
            "name": name,
            "full_name": f"{name} {surname}",
            "email": f"{mailbox.lower()}@example.{pick(['com', 'org', 'net'])}",
            "new_email": f"{surname.lower()}{number(100, 999)}@example.com",
            "order": f"FH-{number(100_000, 999_999)}",
            "tracking": f"PX{number(10**9, 10**10 - 1)}",
            "address": f"{number(3, 980)} {pick(cast.STREETS)} {pick(cast.STREET_KINDS)}",
            "amount": f"${number(24, 320)}.{number(10, 99)}",
            "past": day(-number(6, 14)),
            "soon": day(number(2, 4)),
            "item": pick(cast.CLOTHES + cast.GEAR),
            "garment": pick(cast.CLOTHES),
            "color": pick(cast.COLORS),
            "size": cast.SIZES[size],
            "bigger": cast.SIZES[size + 1],
            "country": pick(cast.COUNTRIES),
        }


def _lines(wording: str) -> list[str]:
    return [line.strip() for line in wording.strip().splitlines()]
