"""Seeded runs of arbitrary keys, through every panel and window."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from eed_assist.desk.controllers import inbox
from eed_assist.privacy.slots import SLOT
from eed_assist.tui.keys import Keymap
from tests.tui.support import ARTICLES, CONVERSATION, LEAK, at_desk
from tests.tui.test_frames import EMPTY, FRAME
from tests.tui.test_inbox import CLOCK, Helpdesk, at_inbox, let_go
from tests.tui.test_one_offs import OneOff, TwoParcels

LEFT_OUT = {"ctrl+q", "ctrl+p", "ctrl+s"}
KEYS = sorted({key for each in Keymap({}).actions.values() for key in each.keys} - LEFT_OUT)


class Everything(OneOff, TwoParcels):
    answer = replace(OneOff.answer, articles=ARTICLES)


class Mail(Everything):
    answer = replace(Everything.answer, frame=FRAME)


@pytest.mark.parametrize("seed", range(2))
async def test_no_keys_crash_the_app_or_copy_what_must_not_go(sam, clipboard, seed):
    rng = random.Random(seed)
    async with at_desk(sam, (80, 24), load=(Everything, Mail)[seed]) as agent:
        await agent.paste(CONVERSATION)
        for _ in range(40):
            if rng.random() < 0.1:
                agent.send_paste(LEAK)
            await agent.press(*rng.choices([*KEYS, *["enter", "ctrl+e", "escape"] * 6], k=4))
            assert agent.draft in (
                agent.controller.chat.composer_text,
                agent.controller.chat.draft.text,
            )
    assert len(clipboard) > 1
    assert not [t for t in clipboard if SLOT.search(t) or t.strip() == EMPTY or "voucher" in t]


@pytest.mark.parametrize("seed", range(2))
async def test_in_the_inbox_only_what_was_shown_as_leaving_is_sent(sam, monkeypatch, seed):
    monkeypatch.setattr(inbox, "Outbox", CLOCK.open_outbox)
    rng, helpdesk, announced = random.Random(seed), Helpdesk(), []
    keys = [*KEYS, *["enter", "ctrl+y", "ctrl+t", "escape", "a"] * 8]
    async with at_inbox(sam, helpdesk, load=(Everything, Mail)[seed]) as agent:
        for number in range(40):
            if rng.random() < 0.2:
                kind = rng.choice(["customer", "agent", "note"])
                helpdesk.write(rng.choice(list(helpdesk.tickets)), kind, f"No. {number}", "Bo")
            await agent.press(*rng.choices(keys, k=3))
            assert agent.draft in (
                agent.controller.chat.composer_text,
                agent.controller.chat.draft.text,
            )
            if number % 4 == 3:
                for chat in agent.controller.inbox.chats:
                    held = chat.replies("held")
                    announced += [
                        (chat.ticket.id, "note" if r.note else "reply", r.text) for r in held
                    ]
                await let_go(agent)
    assert helpdesk.sent
    assert not Counter(helpdesk.sent) - Counter(announced)
    replies = [text for _, kind, text in helpdesk.sent if kind == "reply"]
    assert not [t for t in replies if SLOT.search(t) or t.strip() == EMPTY or "voucher" in t]
