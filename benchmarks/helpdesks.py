"""The connectors, against the tests' servers on loopback. Run it from the repository's root.

    python -m benchmarks.helpdesks push [--mails 20]      # needs Dovecot
    python -m benchmarks.helpdesks start [--mails 3000]   # needs Dovecot
    python -m benchmarks.helpdesks sync [--kind chatwoot] [--conversations 10000]

`push` times a mail from its delivery until the app has drawn it with suggestions, among the demo's
chats. `start` opens the app on that many waiting mails, and then its list, and gives the CPU time
and the memory. `sync` shows the memory of a first sync, and the requests of later ones.
"""

import argparse
import asyncio
import multiprocessing
import os
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path

os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

import psutil
import trustme

from eed_assist.connectors.sync import sync
from eed_assist.demo.sample import MESSAGES, chats, demo_home
from eed_assist.settings import Home
from eed_assist.store.connections import connections
from tests.connectors import fakes, mail_servers
from tests.connectors.server import CUSTOMER, HOUR
from tests.connectors.support import command, link, pulled
from tests.tui.support import at_desk

CHANGED = 10
LISTED = 20  # rows of the inbox list


async def push(count: int) -> None:
    with ExitStack() as stack:
        home = stack.enter_context(demo_home())
        os.environ["EED_ASSIST_HOME"] = str(home.path)
        certificate = trustme.CA().issue_cert("127.0.0.1")
        dovecot = stack.enter_context(closing(mail_servers.Dovecot(certificate)))
        shop = mail_servers.Account(dovecot, "Support", "shop.example")
        customer = mail_servers.Account(dovecot, "Noemi Varga", "mail.example")
        url, password = f"imap://127.0.0.1:{dovecot.port}", mail_servers.PASSWORD
        command("connect", "mailbox", url, "--user", shop.address, secret=password)
        times, mail = [], None
        async with at_desk(home) as agent:
            desk = agent.controller
            await agent.until(lambda: desk.inbox.problems and desk.status)
            for number, text in enumerate(islice(cycle(MESSAGES[:8]), count), 1):
                await asyncio.sleep(1)
                before, sent = desk.suggestions.answer, time.perf_counter()
                mail = shop.put(customer.writes(shop, text, answering=mail))
                await agent.until(
                    lambda before=before, number=number: (
                        len(desk.chat.turns) == number
                        and desk.suggestions.answer is not before
                        and desk.suggestions.answer.suggestions
                    )
                )
                await agent.pilot.pause(0)
                times.append(time.perf_counter() - sent)
    print(f"{count} mails: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


async def open_inbox(home: Home, count: int) -> None:
    def report(step: str) -> None:
        memory = psutil.Process().memory_info().rss / 1e6
        print(f"  {step}: {time.process_time():.1f} CPU s so far, {memory:.0f} MB")

    async with at_desk(home, (120, 36)) as agent:
        desk = agent.controller
        while not (desk.inbox.problems and desk.suggestions.answer.exemplars):
            await asyncio.sleep(0.1)
        assert desk.waiting.count == count
        report("the first mail with its suggestions")
        await agent.press("ctrl+l")
        while not all(map(desk.waiting.readiness, desk.waiting.rows[:LISTED])):
            await asyncio.sleep(0.1)
        report(f"the list, with {LISTED} answers worked out")


def run_inbox(home: Home, count: int) -> None:
    """In a process of its own, which has not filled the mailbox or built the index."""
    asyncio.run(open_inbox(home, count))


def start(count: int) -> None:
    with ExitStack() as stack:
        home = stack.enter_context(demo_home())
        os.environ["EED_ASSIST_HOME"] = str(home.path)
        dovecot = mail_servers.Dovecot(trustme.CA().issue_cert("127.0.0.1"))
        mail = stack.enter_context(
            closing(mail_servers.Shop(stack.enter_context(closing(dovecot))))
        )
        mail.connect()
        for number, text in enumerate(islice(cycle(MESSAGES[:8]), count)):
            mail.asks(text, From=f"Customer {number} <customer{number}@mail.example>")
        print(f"{count:,} waiting mails:", flush=True)
        child = multiprocessing.get_context("spawn").Process(target=run_inbox, args=(home, count))
        child.start()
        child.join()


def first_sync(home: Home, step: int) -> None:
    """In a process of its own, apart from the server's memory."""
    process, indexing = psutil.Process(), 0

    def report(label: str, done: float, total: float | None) -> None:
        nonlocal indexing
        if not label.startswith("Reading"):
            indexing = max(indexing, process.memory_info().rss)
        elif done and done % step == 0:
            print(f"  after {done:,} conversations: {process.memory_info().rss / 1e6:.0f} MB")

    sync(home, connections(home), report=report)
    print(f"  while indexing: at most {indexing / 1e6:.0f} MB", flush=True)


def syncs(kind: str, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EED_ASSIST_HOME"] = folder
        home, fake = Home(Path(folder)), next(each for each in fakes.ALL if each.kind == kind)()
        fake.page_size = 100
        link(fake)
        for number, chat in enumerate(islice(cycle(chats()), count)):
            first, *rest = (turn.text for turn in chat.turns)
            fake.add(f"{first} (ticket {number})", *rest)
        fake.now += HOUR
        print(f"First sync of {count:,} conversations from {kind}:", flush=True)
        context = multiprocessing.get_context("spawn")
        child = context.Process(target=first_sync, args=(home, max(count // 5, 1)))
        child.start()
        child.join()
        print(f"  {len(fake.log):,} requests")
        for changed in (0, CHANGED, 10 * CHANGED):
            for talk in islice(fake.talks.values(), changed):
                fake.say(talk, CUSTOMER, f"Any news? It is {fake.now} now.")
            fake.now += HOUR
            fake.log.clear()
            pulled(home)
            print(f"A later sync, with {changed} changed: {len(fake.log)} requests")
        fake.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["push", "start", "sync"])
    parser.add_argument("--mails", type=int, default=20)
    parser.add_argument("--kind", default="chatwoot", choices={each.kind for each in fakes.ALL})
    parser.add_argument("--conversations", type=int, default=10_000)
    options = parser.parse_args()
    if options.what == "push":
        asyncio.run(push(options.mails))
    elif options.what == "start":
        start(options.mails)
    else:
        syncs(options.kind, options.conversations)


if __name__ == "__main__":
    main()
