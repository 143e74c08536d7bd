"""The app's own two themes. `primary` stands for the agent, and `accent` for the customer."""

from textual.theme import BUILTIN_THEMES, Theme

from eed_assist.errors import UserError

DARK = Theme(
    name="eed-dark",
    dark=True,
    primary="#6CB2FF",
    secondary="#B79BFF",
    accent="#FFB86B",
    success="#6FD6A0",
    warning="#F2CC60",
    error="#FF7B85",
    foreground="#DCE3EE",
    background="#11151C",
    surface="#181E28",
    panel="#242C3A",
)
LIGHT = Theme(
    name="eed-light",
    dark=False,
    primary="#1660C8",
    secondary="#6E40C9",
    accent="#B4530A",
    success="#13795B",
    warning="#946200",
    error="#C4283C",
    foreground="#1F2733",
    background="#FBFBFD",
    surface="#F0F2F6",
    panel="#DFE4EC",
)


def require_theme(name: str) -> None:
    if name not in (names := [DARK.name, LIGHT.name, *BUILTIN_THEMES]):
        raise UserError(f"There is no theme {name!r}: choose from {', '.join(names)}.")
