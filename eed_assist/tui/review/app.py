"""The review as an app of its own, in the desk's look."""

from typing import Any, ClassVar

from textual.app import App
from textual.screen import Screen

from eed_assist.progress import Report, silent
from eed_assist.review.session import ReviewSession
from eed_assist.review.topic_list import TopicList
from eed_assist.tui.review.screen import ReviewScreen
from eed_assist.tui.themes import DARK, LIGHT


class ReviewApp(App[None]):
    TITLE = "eed-assist review"
    CSS_PATH: ClassVar = ["../desk.tcss", "review.tcss"]
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, review: ReviewSession, theme: str = "", report: Report = silent) -> None:
        super().__init__()
        self.main = ReviewScreen(review, TopicList(review, report))
        self.animation_level = "none"
        for own in DARK, LIGHT:
            self.register_theme(own)
        self.theme = theme if theme in self.available_themes else DARK.name

    def get_default_screen(self) -> Screen[Any]:
        return self.main
