"""Whether a final reply gives the wanted values, commits to them, and is true to what was done.

`tokens` reads text, and `phrases` and `reading` find values in it. `stance` and `rivals` ask whether the reply
commits to a value, and `claims` what it says of the outcome. `check_reply` puts them together,
and `check_replies` does so for all the replies of a talk.
"""

from envsched_gym.scoring.replies.checking import Complaint, check_reply
from envsched_gym.scoring.replies.phrases import Phrases, is_bare, keeps_words, mentions, says
from envsched_gym.scoring.replies.several import Spoken, check_replies
from envsched_gym.scoring.replies.wanted import Scene, Slot, Wanted

__all__ = [
    "Complaint",
    "Phrases",
    "Scene",
    "Slot",
    "Spoken",
    "Wanted",
    "check_replies",
    "check_reply",
    "is_bare",
    "keeps_words",
    "mentions",
    "says",
]
