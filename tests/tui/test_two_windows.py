"""Two windows on one home show the same inbox, and only one at a time writes in a ticket."""

from contextlib import closing

from eed_assist.chat import Turn
from eed_assist.store import live
from eed_assist.store.database import connect
from eed_assist.store.outbox import recorded
from tests.faults.homes import open_desk
from tests.tui.support import LEAK
from tests.tui.test_inbox import Helpdesk, at_inbox


async def test_a_ticket_is_read_only_until_the_other_window_leaves_its_draft(sam):
    helpdesk, errors = Helpdesk(), []
    _, other = open_desk(sam, errors)

    def stored_draft():
        with closing(connect(sam)) as db:
            return live.load(db, state.key).draft.text

    async with at_inbox(sam, helpdesk) as agent:
        chat_id = agent.controller.chat.id
        state = live.LiveChatState(chat_id, (Turn("customer", LEAK),), live.Draft("Since when"))
        other.save(state)
        other.worker.wait(10)
        for keys in ("Hi", ["enter"], ["f1"]):
            await agent.press(*keys)
            assert "Read-only: another window" in agent.screen
            assert (agent.draft, recorded(sam), stored_draft()) == ("", [], "Since when")
        other.close()
        await agent.press("x")
        assert "left by another window" in agent.screen
        await agent.press("?")
    assert (stored_draft(), helpdesk.sent, errors) == ("Since when?", [], [])
