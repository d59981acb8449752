"""Noticing a run in which the model never manages a call, which nothing else would tell from hard tasks."""

from envsched_gym.core import Transcript

PATIENCE = 32
"""Failed rollouts. At a rate of one valid call in five, so many without any have a chance under a thousandth."""


class CallWatch:
    def __init__(self) -> None:
        self.seen_a_call = False
        self.failures = 0
        """Rollouts that needed a call and failed, before any made one."""
        self._example = ""

    def is_suspect(self, transcript: Transcript) -> bool:
        """Look at an episode after each of its turns. True for one that has just joined the `failures`."""
        self.seen_a_call = self.seen_a_call or any(turn.reached_a_tool for turn in transcript.turns)
        if self.seen_a_call or not (transcript.done and transcript.needs_a_call and transcript.scored):
            return False
        if not transcript.turns or (transcript.ending and transcript.ending.reward):
            return False
        first = transcript.turns[0]
        self.failures += 1
        self._example = first.text or first.messages[0]["content"]
        return True

    @property
    def message(self) -> str:
        return (
            f"{self.failures} rollouts have ended with no valid call in any. Check that the chat template shows the "
            "tools, that a server has a tool parser or the env a chat_format, and that the token limit leaves room. "
            f"The latest began: {self._example[:200]!r}"
        )
