"""Seeded faults around a send: no reply goes twice, is lost in silence, or goes astray."""

import os
import random
import signal
import sys
from collections import Counter
from contextlib import ExitStack, closing
from itertools import count

import pytest

from eed_assist.connectors.sending import outbox
from eed_assist.settings import Home
from eed_assist.store.outbox import discard, recorded
from tests.connectors.server import ME, Answer
from tests.connectors.support import Window
from tests.faults.forks import Fork

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it forks")
# For each of four connectors. `.ci/run` asks for more.
SEEDS = int(os.environ.get("EED_ASSIST_FAULT_SEEDS", 16))
TROUBLES = "the answer", "the answer", "two windows", "a kill"


class WebTrial:
    def __init__(self, fake):
        self.fake, self.late = fake, []
        self.faults = [
            lambda work: None,
            lambda work: work() and None,
            lambda work: Answer(503),
            lambda work: work() and Answer(502),
            lambda work: work() and Answer(200, b"<html>"),
            lambda work: work() and Answer(200, {}),
            lambda work: Answer(429, headers=[("Retry-After", 0)]),
            lambda work: Answer(422, {"message": "No"}),
            self.late.append,  # it takes effect only after the app has looked
        ]

    def begin(self, seed):
        self.fake.faults.clear()
        self.talk = self.fake.add(f"Question {seed}", assignee=ME)
        return str(self.talk.id)

    def arm(self, fault, chance):
        self.fake.write_faults.clear()
        self.fake.write_faults.append(fault)
        if chance.random() < 0.3:  # the read before the send, or the look after it
            self.fake.faults.extend([None] * chance.randrange(4) + [lambda work: Answer(500)])

    def calm(self):
        self.fake.faults.clear()
        self.fake.write_faults.clear()
        while self.late:
            self.late.pop()()

    def arrived(self):
        """Each reply's text, and whether it is in the right conversation."""
        talks = self.fake.talks.values()
        return [(said.text, talk is self.talk) for talk in talks for said in talk.said]


class MailTrial:
    def __init__(self, mail, home):
        self.mail, self.home = mail, home
        self.faults = [
            lambda deliver: None,
            lambda deliver: deliver() and None,
            lambda deliver: "451 Try later",
            lambda deliver: "554 Refused",
            lambda deliver: deliver() and "garbled",
        ]

    def begin(self, seed):
        shop = self.mail.shop
        shop.client.select_folder("INBOX")
        if older := shop.client.search()[:-1]:  # one other thread stays
            shop.client.move(older, "Trash")
        self.question = shop.put(self.mail.customer.writes(shop, f"Question {seed}"))
        with closing(Window(self.home)) as window:
            return list(window.connector.open_tickets())[-1]

    def arm(self, fault, chance):
        self.mail.post.faults.append(fault)

    def calm(self):
        self.mail.post.faults.clear()

    def arrived(self):
        thread = f"In-Reply-To: {self.question['Message-ID']}".encode()
        contents = [envelope.content for envelope in self.mail.post.delivered]
        # The reply is the body's first paragraph, and the quote follows it.
        return [(each.split(b"\r\n\r\n")[1].decode(), thread in each) for each in contents]


def send_and_die(ticket, text, moment):
    """Killed just before or after one of the outbox's writes, but not before the first."""
    moments, record = count(-1), outbox.record

    def mortal(home, reply):
        for step in (lambda: record(home, reply), lambda: None):
            if next(moments) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            step()

    outbox.record = mortal
    window = Window(Home.locate())
    window.outbox.submit(ticket, text)
    window.outbox.wait(60)
    os.kill(os.getpid(), signal.SIGKILL)


def run_seed(home, trial, seed):
    chance = random.Random(seed)
    trouble, text = TROUBLES[seed % len(TROUBLES)], f"Answer {seed}"
    ticket_id, texts = trial.begin(seed), [text]
    with ExitStack() as stack:
        windows = [stack.enter_context(closing(Window(home)))]
        ticket = windows[0].read(ticket_id)
        if trouble == "two windows":
            windows.append(stack.enter_context(closing(Window(home))))
            texts.append(chance.choice([text, f"Other answer {seed}"]))
        is_broken = trouble == "the answer" or chance.random() < 0.5
        trial.arm(chance.choice(trial.faults) if is_broken else lambda work: work(), chance)
        if trouble == "a kill":
            ended = Fork(home, send_and_die, ticket, text, chance.randrange(5)).wait()
            assert ended.code == -signal.SIGKILL, ended.err
        else:
            for window, each in zip(windows, texts, strict=True):
                window.outbox.submit(ticket, each)
            assert all(window.outbox.wait(60) for window in windows)
        if chance.random() < 0.5:  # an impatient agent sends it again, without looking
            texts.append(text)
            windows[0].send(ticket, text)
    trial.calm()

    with closing(Window(home)) as restarted:
        restarted.read(ticket_id)
    replies, shown = recorded(home), {reply.id: reply for reply in restarted.reports}
    arrived = [(each, right) for each, right in trial.arrived() if each in texts]
    states = Counter(reply.state for reply in replies)
    assert len(arrived) <= 1, "sent twice"
    assert all(right for _, right in arrived), "sent to another conversation"
    assert len(replies) == len(texts), "lost"
    for reply, each in zip(replies, texts, strict=True):
        if reply.state == "sent":
            assert (each, True) in arrived, "called sent, but lost"
        else:
            assert (shown[reply.id].text, bool(shown[reply.id].detail)) == (each, True)
    assert states.keys() <= {"sent", "failed", "stopped", "unknown"}
    assert states["sent"] <= len(arrived) <= states["sent"] + states["unknown"]
    if isinstance(trial, WebTrial):  # a helpdesk can be asked, and a mail server cannot
        assert states["sent"] == len(arrived)
    discard(home, lambda reply: True)
    return states


def run_seeds(home, trial):
    states = Counter()
    for seed in range(SEEDS):
        try:
            states += run_seed(home, trial, seed)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    print(dict(states))
    assert states["sent"] and states["stopped"] and states["failed"]


def test_faults_around_a_helpdesks_send(home, live):
    run_seeds(home, WebTrial(live))


def test_faults_around_a_mails_send(home, mail):
    run_seeds(home, MailTrial(mail, home))
