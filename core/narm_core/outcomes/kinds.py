"""The kinds of outcome that an option of the question asks for."""

from narm_core.outcomes.accompanied import Accompanied
from narm_core.outcomes.count import Count
from narm_core.outcomes.time_to_event import TimeToEvent

KINDS: tuple[type[Accompanied], ...] = (TimeToEvent, Count)
