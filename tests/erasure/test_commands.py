from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.errors import UserError
from eed_assist.generation.bundle import Bundle, Manifest


def run(*arguments, answer=None):
    return CliRunner().invoke(app, arguments, input=answer)


def test_forget_shows_what_it_will_erase_and_asks(chats, traces):
    for answer in ("n\n", ""):
        refused = run("forget", "--matching", "zorblat", answer=answer)
        assert "my zorblat broke" in refused.stderr
        assert isinstance(refused.exception, UserError)
        assert traces("zorblat")
    assert run("forget", "--matching", "zorblat", answer="y\n").stdout == "Erased 1 chat.\n"
    assert traces("zorblat") == []
    assert "Nothing matches" in run("forget", "--matching", "zorblat", "--yes").stdout


def test_forget_names_the_models_that_learned_from_the_chat(home, chats):
    sizes = "masker exemplars context_turns exemplar_turns turn_tokens chats pairs weights steps"
    manifest = Manifest(
        preset="eed", created="", query="fields", state=(), memory=(), validation_loss=0.0,
        **dict.fromkeys(sizes.split(), 1),
    )  # fmt: skip
    for name, chat in (("first", chats[0]), ("second", chats[1])):
        folder = home.folder(home.folder(home.models) / name)
        (folder / "training.keys").write_bytes(chat.key.to_bytes(8, "little"))
        (folder / "validation.keys").write_bytes(b"")
        Bundle.seal(folder, manifest)
    said = run("forget", "--chat", "1", "--yes").stdout
    assert "text: first." in said
    assert "`eed-assist models remove NAME`" in said


def test_hiding_and_keeping_mask_the_index_again(chats, traces):
    def indexed():
        return any(not name.startswith("chats.db") for name in traces("Sorry about the zorblat"))

    assert indexed()
    assert run("hide", r"zorb\w+").stdout == "zorb\\w+\n"
    assert not indexed()
    run("keep", "the zorblat trouble")
    assert indexed()
    assert run("keep", "--remove", "the zorblat trouble").stdout == ""
    assert not indexed()


def test_a_bad_pattern_changes_nothing(chats):
    assert isinstance(run("hide", "fine", "(").exception, UserError)
    assert run("hide").stdout == ""
