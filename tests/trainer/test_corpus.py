from eed_assist.chat import NEW_RECORD, Chat, Turn
from eed_assist.generation.tokenizer import Tokenizer
from trainer.corpus import NONE, Corpus


def test_a_new_record_is_one_more_turn_and_replies_keep_their_positions():
    asked = Turn("customer", "Where is it?", state=(NEW_RECORD, "status=sent", "tracking"))
    chat = Chat("1", (asked, Turn("agent", "It is {record.tracking}.")))
    tokenizer = Tokenizer.learn(["Where is it?"], 300)
    corpus = Corpus([(7, chat)], tokenizer, 64)
    assert corpus.is_reply.tolist() == [False, False, True]
    assert (corpus.turn(7, 1), corpus.turn(7, 2)) == (2, NONE)
    assert corpus.places(corpus.is_reply.nonzero()[0]) == [(7, 1)]
    record = corpus.tokens[corpus.turn_starts[1] : corpus.turn_starts[2]].tolist()
    assert tokenizer.decode(record) == "<new> status=sent tracking"
