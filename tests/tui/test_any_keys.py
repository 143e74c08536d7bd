"""Seeded runs of arbitrary keys, through every panel and window."""

import random

import pytest
from msgspec.structs import replace

from eed_assist.privacy.slots import SLOT
from eed_assist.tui.keys import Keymap
from tests.tui.support import ARTICLES, CONVERSATION, LEAK, at_desk
from tests.tui.test_one_offs import OneOff, TwoParcels

# Tab would keep a one-off's words.
LEFT_OUT = {"ctrl+q", "ctrl+p", "ctrl+s", "tab"}
KEYS = sorted({key for each in Keymap({}).actions.values() for key in each.keys} - LEFT_OUT)


class Everything(OneOff, TwoParcels):
    answer = replace(OneOff.answer, articles=ARTICLES)


@pytest.mark.parametrize("seed", range(2))
async def test_no_keys_crash_the_app_or_copy_what_must_not_go(sam, clipboard, seed):
    rng = random.Random(seed)
    async with at_desk(sam, (80, 24), load=Everything) as agent:
        await agent.paste(CONVERSATION)
        for _ in range(40):
            if rng.random() < 0.1:
                agent.send_paste(LEAK)
            await agent.press(*rng.choices([*KEYS, *["enter", "ctrl+e", "escape"] * 6], k=4))
            assert agent.draft == agent.controller.chat.draft.text
    assert len(clipboard) > 1
    assert not [t for t in clipboard if SLOT.search(t) or " Biscuit " in t or "voucher" in t]
