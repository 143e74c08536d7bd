"""The demo's home. Fernhollow Outfitters is invented, as is everyone in its chats."""

import gzip
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import msgspec

from eed_assist.articles.adding import add_files
from eed_assist.chat import Chat
from eed_assist.demo.orders import order_tickets, write_orders
from eed_assist.demo.tickets import one_off_tickets, tickets
from eed_assist.files import make_current
from eed_assist.generation.bundle import Bundle
from eed_assist.ingest import ingest
from eed_assist.records.following import add_table
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.settings import Home, Settings
from eed_assist.store.rules import Rule

CHATS_FILE = Path(__file__).with_name("chats.jsonl.gz")
MODEL = Path(__file__).with_name("model")
ARTICLES = Path(__file__).with_name("articles")
SOURCE = "invented"
AGENT = "Robin"

# Mail that is worded unlike anything in the history. One past customer was given an answer to each
# of the first two, several were given one to the third, and nothing answers the last.
MAILS = {
    "Old boots": "Good afternoon,\n\nThere is hardly any tread left on my hiking boots, and I am "
    "too fond of them to throw them out. Could you fit new soles?\n\nRegards,\nSolveig",
    "Lost its puff": "Hi,\n\nThe feathers in our sleeping bag have clumped together, and it no "
    "longer keeps anyone warm. How do we fluff it up again?\n\nCheers,\nKofi",
    "Present for my niece": "Dear Fernhollow,\n\nMy niece lives in New Zealand. If I have a "
    "headlamp sent to her, will she be landed with a bill at the border?\n\nYours,\nMarguerite",
    "Work experience": "Hello,\n\nOur school is looking for summer placements for its pupils. "
    "Would you take on an apprentice?\n\nKind regards,\nDesmond",
}

# Two customers ask this. One's order has been shipped, and the other's has not.
ORDER_QUESTION = "Is there any news of my order? Nothing has come so far."

# None of them stands word for word in the chats.
MESSAGES = (
    "Hi, I'm Noemi. My tent still hasn't arrived and I leave on Friday. It's order FH-482913.",
    "The fleece I got is too small, can I exchange it for a bigger size?",
    "hey i think you charged my card twice??",
    "cant log in to my acount, it says the password is wrong",
    "How long would delivery take if I ordered tonight?",
    "Just opened my parcel and the backpack is ripped. Order FH-730164",
    "Could you please cancel my order? I picked the wrong stove.",
    "Do you ship to Portugal?",
    "There are mold spots on my tent, how do I get rid of them?",
    "Can my parrot come along on your guided glacier tour?",
    "Hello,\n\nWe are just back from a wet week in the hills. A tent pole broke on the last night, "
    "can I buy a spare? The tent is filthy too, so how should I wash it?\n\n"
    "Also, do you run navigation courses?\n\nBest wishes,\nNoemi",
    *MAILS.values(),
    f"{ORDER_QUESTION} It is FH-552159.",
)

SAVED = {
    "Help center": "You'll find guides and answers at https://fernhollow.example/help",
    "Holding": "Thanks for your patience, {name}. This needs a couple more minutes.",
    "Gone quiet": "No rush. This chat stays open for ten more minutes.",
    "Safety": "For your safety, never share payment details here.",
    "Student discount": "Students get 10% off. Sign up at https://fernhollow.example/students",
}


def chats() -> Iterator[Chat]:
    yield from msgspec.json.Decoder(Chat).decode_lines(gzip.decompress(CHATS_FILE.read_bytes()))


@contextmanager
def demo_home() -> Iterator[Home]:
    """A ready home in a temporary folder, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="eed-assist-demo-", ignore_cleanup_errors=True) as path:
        home = Home(Path(path))
        home.save_settings(Settings(agent_name=AGENT, welcomed=True))
        add_files(home, [ARTICLES], base_url="https://fernhollow.example/help")
        saved = [Rule("saved", text, "", title) for title, text in SAVED.items()]
        add_table(home, write_orders(home.path / "orders.csv"))
        mail = chain(tickets(SOURCE), one_off_tickets(SOURCE), order_tickets(SOURCE))
        ingest(home, chain(chats(), mail), saved)
        refresh_articles(home)
        make_current(Bundle.open(MODEL).install(home).folder)
        yield home
