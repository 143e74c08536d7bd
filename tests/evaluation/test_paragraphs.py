from eed_assist.chat import Chat, Turn
from eed_assist.demo.tickets import PARTS, tickets
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.paragraphs import ParagraphFigures
from eed_assist.evaluation.results import BM25, SHIPPED
from eed_assist.evaluation.run import evaluate
from tests.faults.homes import write_chats
from tests.support import turns

RETURNS, REFUND, ABROAD, _, POLE, GAS = ANSWERS = [one["answer"] for one in PARTS["subjects"]]


def test_a_missing_and_a_stray_paragraph_are_told_apart():
    reply = Turn("agent", f"Hi Ana,\n\n{RETURNS}\n\n{REFUND}")
    firsts = [f"{REFUND} {RETURNS}", RETURNS, f"{RETURNS}\n\n{REFUND}\n\n{ABROAD}", ""] * 2
    cases = [EvalCase(key, (Turn("customer", "?"), reply), 1, False) for key in range(len(firsts))]
    figures = {name: one.value for name, one in ParagraphFigures(ANSWERS).of(firsts, cases).items()}
    assert figures == {"whole@1": 0.25, "parts@1": 0.625, "stray@1": 0.25}


def test_drafts_are_measured_beside_whole_replies(home, stock, tmp_path):
    stock(tickets("shop"))
    asked = "Hello,\n\nDo you sell a spare pole for {}?\n\nWhich gas canister fits the stove?"
    things = "my tent", "a tarp", "our dome", "the shelter", "an awning", "a tipi"
    chats = [Chat(one, turns(asked.format(one), f"Hi,\n\n{POLE}\n\n{GAS}")) for one in things]
    write_chats(path := tmp_path / "new.jsonl", chats)
    rows = {row.system: row.figures for row in evaluate(home, replies=9, typed=0, file=path).rows}
    assert rows[SHIPPED]["whole@1"].value > rows[BM25]["whole@1"].value == 0
