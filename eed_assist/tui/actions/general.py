"""Screens and settings that belong to no chat."""

from msgspec.structs import replace

from eed_assist.tui.actions.base import Actions
from eed_assist.tui.screens.dialogs import Profile
from eed_assist.tui.screens.help import Help
from eed_assist.tui.screens.start import Start
from eed_assist.tui.screens.stats import StatsScreen
from eed_assist.tui.themes import DARK, LIGHT


class General(Actions):
    _start_next = False

    def do_back(self) -> None:
        self.screen.go(self.screen.composer)

    def do_help(self) -> None:
        self.screen.app.push_screen(Help(self.screen.keymap))

    def do_palette(self) -> None:
        self.screen.app.action_command_palette()

    def do_stats(self) -> None:
        self.screen.app.push_screen(StatsScreen(self.screen.home))

    def do_switch_theme(self) -> None:
        app = self.screen.app
        app.theme = (LIGHT if app.current_theme.dark else DARK).name

    def do_profile(self) -> None:
        def answered(profile: tuple[str, str] | None) -> None:
            name, sign_off = profile or (settings.agent_name, settings.sign_off)
            self.remember(agent_name=name, sign_off=sign_off, welcomed=True)
            if self._start_next:
                self._start_next = False
                self.screen.soon(self.do_start)()

        settings = self.screen.settings
        self.screen.app.push_screen(Profile(settings), answered)

    def do_start(self) -> None:
        if self.screen.samples:
            self.screen.say(
                "The demo keeps nothing. Quit, and run eed-assist to use your own chats."
            )
        elif standing := self.screen.status.standing:
            self.screen.app.push_screen(Start(standing))

    def start_when_free(self) -> None:
        """Show how to begin, after the first run's questions if those are still open."""
        if self.screen.is_active:
            self.do_start()
        else:
            self._start_next = True

    def do_quit(self) -> None:
        self.screen.app.exit()

    def remember(self, **changes: object) -> None:
        """Change some settings, and keep what another program has changed meanwhile."""
        screen = self.screen
        screen.settings = replace(screen.settings, **changes)

        def write() -> None:
            screen.home.save_settings(replace(screen.home.load_settings(), **changes))

        screen.writer.worker.submit(object(), write)
