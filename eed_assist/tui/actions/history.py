"""Exemplars, search, saved replies and blocks."""

from eed_assist.chat import Chat
from eed_assist.store.rules import Rule
from eed_assist.suggest.results import Exemplar, SearchResult
from eed_assist.tui.actions.base import Actions
from eed_assist.tui.screens.dialogs import Confirm, PastChat, SaveReply
from eed_assist.tui.screens.search import Search


class History(Actions):
    def do_exemplars(self) -> None:
        if self.screen.scope == "exemplars":
            self.screen.do("back")
        elif self.screen.exemplars.answer.exemplars or self.chat.without:
            self.screen.go(self.screen.exemplars)
            self.screen.exemplars.action_first()
        else:
            self.screen.say("Exemplars appear once there is a message to answer.")

    def do_exemplar_use(self, place: int | None = None) -> None:
        screen, turns = self.screen, self.chat.turns

        def use(text: str | None) -> None:
            if text is None:
                screen.say("That reply is not approved: use a suggestion, or search.", "warning")
            else:
                screen.replying.open(text, "history", keys=2)

        if exemplar := self._exemplar(place):
            screen.advice.ask("use", lambda it: it.reuse(turns, exemplar.reply), use)

    def do_exemplar_chat(self, place: int | None = None) -> None:
        if not (exemplar := self._exemplar(place)):
            return

        def show(chat: Chat | None) -> None:
            if chat is None:
                self.screen.say("That chat is no longer in the history.")
            elif self.screen.is_active:
                self.screen.app.push_screen(PastChat(chat, exemplar.position))

        self.screen.advice.ask(
            "past chat", lambda assistant: assistant.past_chat(exemplar.key), show
        )

    def do_exemplar_out(self, place: int | None = None) -> None:
        if exemplar := self._exemplar(place):
            self.chat.without |= {exemplar.reply_id}
            self.screen.advice.suggest()

    def do_exemplars_back(self) -> None:
        self.chat.without = frozenset()
        self.screen.advice.suggest()

    def do_search(self) -> None:
        screen, turns = self.screen, self.chat.turns
        sign_off = screen.settings.sign_off

        def find(query: str) -> None:
            mine = [SearchResult(sign_off, "", "saved", "Your sign-off")] if sign_off else []
            mine = [each for each in mine if query.casefold() in f"sign-off {sign_off.casefold()}"]
            screen.advice.ask(
                "search",
                lambda assistant: assistant.search(query, turns),
                lambda found: search.show(query, mine + found),
            )

        def chosen(choice: tuple[SearchResult, int] | None) -> None:
            if choice and self.chat.turns is turns:
                screen.replying.open(choice[0].text, choice[0].source, keys=choice[1])

        def remove(found: SearchResult) -> None:
            screen.writer.set_rule(Rule("saved", found.template), present=False)

        search = Search(find, remove)
        screen.app.push_screen(search, chosen)

    def do_save_reply(self) -> None:
        screen, turns, draft = self.screen, self.chat.turns, self.chat.draft
        replies = [turn.text for turn in turns if turn.role == "agent"]
        text = (draft.text.strip() if draft.role == "agent" else "") or "".join(replies[-1:])
        if not text:
            screen.say("Write or send a reply first, then save it.")
            return

        def save(rule: Rule | None) -> None:
            if rule:
                screen.writer.set_rule(rule)
                screen.say(f"Saved. {self.key('search')} finds it, and it may be suggested.")

        screen.advice.ask(
            "template",
            lambda assistant: assistant.template(turns, text),
            lambda template: screen.is_active and screen.app.push_screen(SaveReply(template), save),
        )

    def do_block(self) -> None:
        panel = self.screen.suggestions
        if panel.marked is None or panel.marked >= len(panel.answer.suggestions):
            self.screen.say(f"Mark a suggestion with {self.key('next')} first, then block it.")
            return
        template = panel.answer.suggestions[panel.marked].template

        def block(sure: bool | None) -> None:
            if sure:
                self.screen.writer.set_rule(Rule("block", template))
                self.screen.say("Blocked, along with its near-twins.")

        question = "Never suggest this, or anything nearly the same?"
        self.screen.app.push_screen(Confirm(question, template, "Block"), block)

    def _exemplar(self, place: int | None) -> Exemplar | None:
        shown = self.screen.exemplars.answer.exemplars
        place = (self.screen.exemplars.highlighted or 0) if place is None else place
        return shown[place] if place < len(shown) else None
