"""The customer's records on the desk."""

from eed_assist.records.following import add_table
from tests.records.support import QUESTION, open_shop, order, write_table
from tests.tui.support import at_desk, rows


async def test_a_value_is_shown_inserted_and_copied_and_a_reply_keeps_its_record(
    sam, tmp_path, clipboard
):
    open_shop(sam, tmp_path / "orders.csv")
    tracking = order(20)[5]
    async with at_desk(sam) as agent:
        await agent.paste(f"{QUESTION} It is SH7020.")
        assert "SH7020 · 0 minutes old · Oak stool" in agent.screen
        await agent.press(*"See ", "shift+f9")
        await agent.press("end", "enter")
        assert agent.draft == f"See {tracking}"
        await agent.press("shift+f9")
        await agent.press("c")
        assert clipboard[-1] == "SH7020"
        await agent.press("enter")
    assert tracking in str(rows(sam, "SELECT turns ->> '$[1].record' FROM chats WHERE open"))


async def test_the_agent_chooses_among_several_records(sam, tmp_path):
    path = open_shop(sam, tmp_path / "orders.csv")
    second = [order(22)[0], *order(20)[1:3], *order(22)[3:]]
    add_table(sam, write_table(path, [*map(order, range(21)), second]))
    async with at_desk(sam) as agent:
        await agent.paste(f"{QUESTION} I am c20@mail.example")
        assert "several records" in agent.screen
        await agent.press("#")
        await agent.press("enter")
        assert order(22)[5] in agent.screen
