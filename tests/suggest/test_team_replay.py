"""A small team's week of mail, each answered before the next arrives."""

from benchmarks.reviewing import TEAMS, load, score


def test_most_mail_is_answered_and_little_is_wrongly_sure_or_private(home, real_encoder):
    load(TEAMS / "cycles", home)
    figures = score(TEAMS / "cycles", home, show=False)
    assert figures["answered"] >= 0.6 and figures["record"] >= 0.85
    assert figures["wrong_sure"] <= 0.05 and figures["blind_offered"] <= 0.5
    assert figures["unmarked"] == figures["holes"] == 0
