"""What a log's columns are called, and how its turns are read."""

from pydantic import Field, PositiveFloat, PositiveInt

from nlusift.settings import Settings, Share


class LogColumns(Settings):
    """The user's name for each column of the log schema, where it is not a usual one."""

    dialogue_id: str | None = None
    time: str | None = None
    turn: str | None = None
    text: str | None = None
    asr_confidence: str | None = None
    intent: str | None = None
    domain: str | None = None
    slots: str | None = None
    interrupted: str | None = None
    unhandled: str | None = None
    negative_feedback: str | None = None
    arm: str | None = None


class LogSettings(Settings):
    columns: LogColumns = Field(default_factory=LogColumns)
    time_format: str | None = None
    """`seconds`, `excel` or a strftime pattern, for times that can be read in two ways."""
    window: PositiveFloat = 60
    """A rephrase follows within this many seconds,"""
    min_similarity: Share = 0.5
    """and shares this much of the two turns' words (Dice's coefficient)."""
    max_count: PositiveInt = 5
    """An utterance is infrequent if at most this many dialogues hold it."""


class MiningSettings(LogSettings):
    min_confidence: Share = 0.7
    single_turns: bool = False
    """Take every turn served without complaint, rephrase or not: more rows, on weaker evidence."""


class UserRates(Settings):
    """How simulated users and their speech recogniser behave."""

    misheard: Share = 0.1
    """That the recogniser gets a word of a turn wrong."""
    overlook: Share = 0.2
    """That a wrong answer goes unnoticed."""
    interrupt: Share = 0.6
    """That a wrong answer, once noticed, is interrupted."""
    rephrase: Share = 0.7
    """That a wrong answer, once noticed, leads to another try."""
    false_alarm: Share = 0.02
    """That a right answer is interrupted."""
    follow_up: Share = 0.2
    """That a dialogue goes on to another request."""
