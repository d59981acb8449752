"""An action in the making: the core that the numeric view and the built-in learner share."""

from typing import Any, NamedTuple

from envsched_gym.envs.numeric.blanks import REPLY, Blank, Mark, fill
from envsched_gym.envs.numeric.menu import Menu
from envsched_gym.envs.numeric.situation import Situation, Use
from envsched_gym.envs.numeric.tool_menu import tool_menu
from envsched_gym.envs.numeric.value_menu import answer_key, value_menu


class Draft(NamedTuple):
    """Choose from `menu()` until there is an `action`. Play that, and go on from `after` its result."""

    seen: Situation
    tool: Blank | None = None
    answers: tuple[Any, ...] = ()
    uses: tuple[Use, ...] = ()
    blank: Blank | None = None
    """The blank that the next answer fills, once the tool is chosen."""
    action: dict[str, Any] | None = None
    """A finished call, or the assistant message of the final reply."""

    def menu(self) -> Menu:
        return tool_menu(self.seen) if self.blank is None else value_menu(self.seen, self.blank, self.uses)

    def choose(self, answer: Any) -> "Draft":
        """The draft after one of the menu's `answers`."""
        tool, answers, uses = answer, self.answers, self.uses
        if self.blank is not None:
            tool, answers = self.tool, (*answers, answer)
            uses = uses if isinstance(answer, Mark) else (*uses, (self.blank.path, answer_key(answer)))
        filling = fill(tool)
        try:
            blank = next(filling)
            for each in answers:
                blank = filling.send(each)
        except StopIteration as finished:
            return Draft(self.seen, tool, answers, uses, action=_action(tool, finished.value))
        return Draft(self.seen, tool, answers, uses, blank)

    def after(self, observation: str, failed: bool) -> "Draft":
        """An empty draft of the next action, once this call has returned."""
        assert self.tool is not None
        return Draft(self.seen.after(self.tool.name, self.uses, observation, failed))


def _action(tool: Blank, value: Any) -> dict[str, Any]:
    if tool is REPLY:
        return {"role": "assistant", "content": ", ".join(value) or "Done."}
    return {"name": tool.name, "arguments": value}
