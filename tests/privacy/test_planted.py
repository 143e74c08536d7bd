"""Details planted in generated chats reach nothing that another customer's agent can see."""

import random
import re
import string

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.demo import sample
from eed_assist.generation.tokenizer import Tokenizer
from eed_assist.importers.run import import_chats
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.assistant import Assistant
from exports.demo_chats import cast

LATIN = ["ka", "zor", "mi", "thu", "lex", "vo", "qui", "dra", "nuv", "pel"]
CYRILLIC = ["ка", "зор", "ми", "ту", "лек", "во", "жи", "дра"]
# Each script's lines alternate between customer and agent.
SCRIPTS = [
    [
        "my boots never came",
        "Sorry to hear that. May I have your full name?",
        "{first} {last}",
        "Thanks {first}. What is your order ID?",
        "{number}",
        "Order {number} is going to {house} {street} Road, {first}. I refunded ${amount}.",
    ],
    [
        "i cannot log in",
        "Hello {first}, one moment.",
        "ok",
        "Your username is {handle}. Your new password is {secret}",
        "it fails",
        "Open https://shop.example/reset?token={token} and I will call you on {phone}.",
    ],
    [
        "hi, my name is {first} {last} and my card is 4111 1111 1111 1111",
        "Your receipt went to {handle}@example.org, Mr. {last}.",
        "where is the parcel",
        "It was signed for by {Other} {Last}. Gift wrap costs $4.99 if you order again.",
    ],
    ["Меня зовут {russian}, где заказ?", "Здравствуйте, {russian}! Заказ {number} уже в пути."],
    [
        "你好，我叫{chinese}，订单号是{number}",
        "{chinese}您好，已退款{amount}元，稍后打您的电话{mobile}。",
    ],
]


def plant(rng):
    """Sixty chats of twenty customers, and every detail in them."""

    def word(syllables):
        return "".join(rng.sample(syllables, 3)).title()

    def digits(count):
        return str(rng.randrange(10 ** (count - 1), 10**count))

    def scramble():
        return "".join(rng.choice(string.ascii_lowercase) + digits(1) for _ in range(5))

    people = [
        {
            "first": word(LATIN),
            "last": word(LATIN) + "son",
            "russian": word(CYRILLIC),
            "chinese": rng.choice("王李张刘") + "".join(rng.sample("伟芳娜敏静磊洋勇", 2)),
            "street": word(LATIN) + "ford",
            "phone": f"202-555-{digits(4)}",
            "mobile": "138" + digits(8),
        }
        for _ in range(20)
    ]
    chats, details = [], {"4111 1111"}
    for number in range(60):
        values = rng.choice(people) | {
            "number": digits(9),
            "amount": f"{digits(3)}.{digits(2)}",
            "secret": scramble(),
            "token": scramble(),
            "Other": word(LATIN) + "a",
        }
        values |= {"handle": values["last"].lower() + digits(2), "Last": values["last"]}
        if rng.random() < 0.4:
            values |= {key: values[key].lower() for key in ("first", "last", "russian")}
        turns = tuple(
            Turn("agent" if at % 2 else "customer", line.format(house=digits(2), **values))
            for at, line in enumerate(SCRIPTS[number % len(SCRIPTS)])
        )
        chats.append(Chat(str(number), turns, "planted"))
        details.update(value.lower() for value in values.values())
    return chats, details


def leaked(details, text):
    text = text.lower()
    return sorted(detail for detail in details if detail in text)


def stored_text(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return "\n".join(path.read_bytes().decode(errors="replace") for path in files)


@pytest.mark.parametrize("seed", range(3))
def test_no_planted_detail_is_indexed_shown_or_made_a_token(home, seed):
    chats, details = plant(random.Random(seed))
    import_chats(home, chats[:52])
    refresh(home)
    import_chats(home, chats[52:])  # these are masked with what was learned before them
    refresh(home)
    assert leaked(details, stored_text(home.indexes)) == []

    shown = []
    with Assistant(home) as assistant:
        for chat in chats[: len(SCRIPTS)]:
            masked = assistant.past_chat(chat.key).turns
            shown += (turn.text for turn in masked)
            for at in range(1, len(masked), 2):
                context, reply = masked[:at], masked[at].text
                answer = assistant.suggest(context)
                shown += (suggestion.text for suggestion in answer.suggestions)
                shown += (f"{one.context} {one.reply}" for one in answer.exemplars)
                drafts = (reply[:end] for end in range(0, len(reply), 3))
                shown += (assistant.complete(context, draft) for draft in drafts)
        texts = [turn.text for chat in chats for turn in assistant.past_chat(chat.key).turns]
        shown += Tokenizer.learn(texts, 4000).pieces()
        offered = [found.text for found in assistant.search("gift wrap")]
    assert leaked(details, "\n".join(shown + offered)) == []
    assert any("$4.99" in text for text in offered)


@pytest.mark.parametrize("learned_from", [50, None])
def test_nobody_in_the_demo_is_left_in_its_masked_chats(learned_from):
    chats = list(sample.chats())
    lexicon = learn(lambda: chats[:learned_from])
    # A stored lexicon, which masks the chats that come later, knows no names.
    masker = Masker(Lexicon.loads(lexicon.dumps()) if learned_from else lexicon)
    text = "\n".join(turn.text for chat in chats for turn in masker.mask(chat.turns))
    names = [*cast.FIRST_NAMES, *cast.SURNAMES, *cast.STREETS, *(a.name for a in cast.AGENTS)]
    assert not re.findall(rf"(?i)\b(?:{'|'.join(names)})\b|@(?!fernhollow)|\d{{5}}", text)
