"""The types that every part of the package shares. Read `tasks`, `transcript` and `protocols`, in that order."""

from envsched_gym.core.protocols import CallResult, Cue, Environment, Episode, Remark, Reply, Truncate, Workspace
from envsched_gym.core.tasks import Call, Outcome, Start, Task, Ticket, Verdict
from envsched_gym.core.tool_schemas import ToolSchemas
from envsched_gym.core.transcript import Message, Tokens, Transcript, Turn, for_template

__all__ = [
    "Call",
    "CallResult",
    "Cue",
    "Environment",
    "Episode",
    "Message",
    "Outcome",
    "Remark",
    "Reply",
    "Start",
    "Task",
    "Ticket",
    "Tokens",
    "ToolSchemas",
    "Transcript",
    "Truncate",
    "Turn",
    "Verdict",
    "Workspace",
    "for_template",
]
