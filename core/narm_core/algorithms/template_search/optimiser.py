"""What a template algorithm adds to the shared search."""

from collections.abc import Callable
from dataclasses import dataclass

from narm_core.algorithms.job import Job
from narm_core.algorithms.template_search.problem import Problem
from narm_core.algorithms.template_search.state import SearchState


@dataclass(frozen=True)
class Optimiser:
    optimise: Callable[[Job, Problem, SearchState], None]
    """Leaves the best box it finds in the state."""
    length: str
    """The parameter that holds its number of iterations."""
    candidates: Callable[[Job, int], float]
    """About how many it scores for one box of so many columns."""
    seconds_per_candidate: float
    """Its own work apart from counting, on a common processor."""
    proves: bool = False
