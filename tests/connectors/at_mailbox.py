"""The real app, connected to a mailbox."""

from contextlib import asynccontextmanager

from eed_assist.settings import Settings
from tests.tui.support import StandIn, at_desk


@asynccontextmanager
async def at_mailbox(home, size=(80, 24), load=StandIn):
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    async with at_desk(home, size, load=load) as agent:
        await agent.until(lambda: agent.controller.inbox.problems)
        await agent.rest()
        yield agent


async def sees(agent, text):
    await agent.until(lambda: text in agent.screen)
    await agent.rest()
