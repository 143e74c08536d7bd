import json
import subprocess
import sys

import pytest

from eed_assist.demo.sample import MESSAGES, MODEL, chats
from eed_assist.files import make_current
from eed_assist.generation.bundle import Bundle
from eed_assist.importers.run import import_chats

# The command, where importing these fails.
WITHOUT_TORCH = (
    "import sys; sys.modules.update(torch=None, onnx=None, trainer=None);"
    "from eed_assist.cli.main import run; run()"
)


def command(*arguments, lines=()):
    return subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH, *arguments],
        input="".join(json.dumps(line) + "\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture
def trained(home):
    import_chats(home, chats())
    make_current(Bundle.open(MODEL).install(home).folder)


def test_the_stream_decodes_replies_without_torch(trained):
    asked = [{"turns": [{"role": "customer", "text": text}]} for text in MESSAGES[:6]]
    lines = [*asked, "nonsense", asked[0] | {"draft": "Hi Noe"}]
    done = command("suggest", "--jsonl", "--source", "model", lines=lines)
    *answers, bad, typed = map(json.loads, done.stdout.splitlines())
    assert len(answers) == len(asked)
    for answer in answers:
        assert answer["suggestions"]
        assert "model" in {suggestion["source"] for suggestion in answer["suggestions"]}
        assert sum(exemplar["weight"] for exemplar in answer["exemplars"]) == pytest.approx(1)
    assert list(bad) == ["error"]
    assert typed["completion"].startswith("mi")


def test_a_plain_suggestion_shows_its_exemplars(trained):
    done = command("suggest", MESSAGES[2], "--source", "model")
    assert done.stdout.startswith("1. ")
    assert "with the model's weights" in done.stdout


def test_train_without_its_extra_names_the_remedy():
    done = command("train")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert '".[train]"' in done.stderr
