"""A small shop with planted details, and a hand-built model that always writes one sentence."""

import io
import sys
import zipfile
from contextlib import closing, redirect_stderr, redirect_stdout
from unittest.mock import patch

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from eed_assist.chat import Chat, Turn
from eed_assist.cli.main import run
from eed_assist.generation.bundle import Bundle, Manifest
from eed_assist.generation.tokenizer import AGENT, END, Tokenizer
from eed_assist.privacy.masker import VERSION
from eed_assist.store.database import connect
from eed_assist.store.rules import add_rules

RETURNS = "We offer 30-day returns on every kettle"
PHOTO = "Could you send me a photo of the leak?"
HOURS = "We open every weekday, and the shop is by the river."
ASK_RETURNS, ASK_LEAK = "Can I send my kettle back?", "My kettle leaks at the base"
PEOPLE = ("Amara Okonjo", "Bruno Salvetti", "Chiara Lindqvist", "Dmitri Varga", "Esther Quaye")


def details(number):
    first, last = PEOPLE[number].split()
    return {
        "first": first,
        "last": last,
        "email": f"{last.lower()}{number}@mail.example",
        "order": f"KT-{482913 + 7919 * number}",
    }


def shop_chats():
    scripts = {
        "returns": (ASK_RETURNS, RETURNS, "Great, thanks", "Glad to help."),
        "leak": (ASK_LEAK, PHOTO, "Here it is", "Thanks, a new lid is the cure."),
        "hours": ("When is the shop open?", HOURS),
        "order": (
            "Hi, my name is {first} {last}. Where is order {order}? My email is {email}",
            "Hello {first}, order {order} is with the courier.",
        ),
    }
    for number in range(len(PEOPLE)):
        own = details(number)
        for topic, script in scripts.items():
            turns = (
                Turn(
                    ("customer", "agent")[place % 2],
                    text.format(**own),
                    f"2025-03-1{number}T10:47:31Z",
                    (PEOPLE[number], "Wilhelmina")[place % 2],
                )
                for place, text in enumerate(script)
            )
            yield Chat(f"{topic}-{own['last']}", tuple(turns), "inbox-of-Wilhelmina")


def ask(text):
    return [Turn("customer", text)]


def rule(home, *rules):
    with closing(connect(home)) as db:
        add_rules(db, rules)


def rows(home, query):
    with closing(connect(home)) as db:
        return db.execute(query).fetchall()


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def command(home, *arguments, stream=io.TextIOWrapper):
    """Run the command line in this process: its exit status or message, and all that it printed."""
    said = stream(io.BytesIO(), "utf-8", write_through=True)
    with (
        patch.dict("os.environ", EED_ASSIST_HOME=str(home.path)),
        patch.object(sys, "argv", ["eed-assist", *map(str, arguments)]),
        patch("os.umask"),
        redirect_stdout(said),
        redirect_stderr(said),
    ):
        try:
            run()
        except SystemExit as stop:
            return stop.code or 0, said.buffer.getvalue().decode()


def graph(nodes, inputs, outputs, **constants):
    def typed(names):
        whole = ("context", "token", "parent", "best_tokens")
        kinds = (TensorProto.INT64 if name in whole else TensorProto.FLOAT for name in names)
        return [
            helper.make_tensor_value_info(n, k, None) for n, k in zip(names, kinds, strict=True)
        ]

    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    body = helper.make_graph(nodes, "test", typed(inputs), typed(outputs), tensors)
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def make_bundle(folder, sentence=RETURNS, *, day=1, keys=()):
    """Its decoder is a table of the next token, so the sentence must repeat no word."""
    tokenizer = Tokenizer.learn([sentence] * 3, 400)
    path = [AGENT, *tokenizer.encode(sentence), END]
    chances = np.full((tokenizer.size, tokenizer.size), 1e-9, np.float32)
    chances[:, END] = 1e-6
    chances[path[:-1], path[1:]] = 1
    node, one = helper.make_node, np.ones((1, 1), np.float32)
    graphs = {
        "context": graph(
            [node("Identity", ["one"], ["summary"])], ["context"], ["summary"], one=one
        ),
        "exemplars": graph(
            [node("Identity", ["summary"], ["state"]), node("Identity", ["all"], ["weights"])],
            ["summary"],
            ["state", "weights"],
            all=one[0],
        ),
        "step": graph(
            [
                node("Gather", ["table", "token"], ["chances"]),
                node("Log", ["chances"], ["scores"]),
                node("TopK", ["scores", "width"], ["best_scores", "best_tokens"]),
                node("Gather", ["state", "parent"], ["next_state"]),
            ],
            ["token", "parent", "state"],
            ["chances", "best_scores", "best_tokens", "next_state"],
            table=chances,
            width=np.array([16]),
        ),
    }
    folder.mkdir(parents=True)
    for name, model in graphs.items():
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").write_text(tokenizer.dumps(), encoding="utf-8")
    (folder / "training.keys").write_bytes(np.array(keys, "<i8").tobytes())
    (folder / "validation.keys").write_bytes(b"")
    manifest = Manifest(
        preset="table",
        created=f"2025-04-{day:02}T08:00:00Z",
        masker=VERSION,
        query="fields",
        exemplars=0,
        context_turns=4,
        exemplar_turns=0,
        turn_tokens=32,
        state=("state",),
        memory=(),
        chats=20,
        pairs=30,
        weights=1,
        steps=1,
        validation_loss=1.0,
        score=day / 100,
    )
    return Bundle.seal(folder, manifest)
