"""A strain of CVNAR with several objectives, which the paper's section 5 names as future work.

The list of the best becomes an archive of the rules that no other dominates. Those nearest to it
super-spread, and its members stay infectious.
"""

from typing import NamedTuple

import numpy as np

from narm_core.algorithms.fronts import well_spread
from narm_core.algorithms.population.epidemic import Disease, Strain
from narm_core.algorithms.population.evaluation import (
    BOTH,
    FLOOR,
    IF,
    ROWS,
    THEN,
    Population,
    Search,
    copy_member,
    new_population,
    rule_length,
)
from narm_core.algorithms.population.virus import FIELDS
from narm_core.algorithms.randomness import below
from narm_core.algorithms.weighted import measure
from narm_core.arrays import Floats, Ints, Words
from narm_core.compiling.kernel import kernel

ARCHIVED = 200
"""A strain keeps at least so many. At twice the number, a well-spread half stays."""
_CARRIERS = 0.1
"""The share of the places among the infected that go to members of the archive."""


class Archive(NamedTuple):
    members: Population
    points: Floats
    """[measure, member]."""


@kernel
def fill_points(codes: Ints, counts: Ints, total: int, points: Floats) -> None:
    for member in range(len(counts)):
        rows, given = float(counts[member, ROWS]), float(counts[member, IF])
        then, both = float(counts[member, THEN]), float(counts[member, BOTH])
        for axis in range(len(codes)):
            points[member, axis] = measure(codes[axis], rows, given, then, both, float(total))


@kernel
def fill_margins(
    archive: Archive, size: int, units: Floats, points: Floats, work: Floats, margins: Floats
) -> None:
    """By how much each point is ahead of the archive: the additive epsilon indicator, in `units`.

    It is negative, or 0, for a point that some member is at least as good as.
    """
    for member in range(len(points)):
        for other in range(size):
            work[other] = -np.inf
        for axis in range(len(units)):
            own, others, unit = points[member, axis], archive.points[axis], units[axis]
            for other in range(size):
                work[other] = max(work[other], (own - others[other]) * unit)
        margin = np.inf
        for other in range(size):
            margin = min(margin, work[other])
        margins[member] = margin


@kernel
def admit(archive: Archive, size: int, infected: Population, points: Floats, offered: Ints) -> int:
    """Add those that no member dominates, in place of those that they dominate. Returns the size.

    Of two rules with the same measures, the shorter stays.
    """
    for member in offered:
        other, is_beaten = 0, False
        while other < size and not is_beaten:
            better = worse = False
            for axis in range(points.shape[1]):
                better |= points[member, axis] > archive.points[axis, other]
                worse |= points[member, axis] < archive.points[axis, other]
            if not better and not worse:
                better = rule_length(infected.boxes[member]) < rule_length(
                    archive.members.boxes[other]
                )
            is_beaten = not better
            if better and not worse:
                size -= 1
                copy_member(archive.members, size, archive.members, other)
                for axis in range(points.shape[1]):
                    archive.points[axis, other] = archive.points[axis, size]
            else:
                other += 1
        if not is_beaten:
            copy_member(infected, member, archive.members, size)
            for axis in range(points.shape[1]):
                archive.points[axis, size] = points[member, axis]
            size += 1
    return size


@kernel
def add_carriers(
    archive: Population, size: int, state: Words, infected: Population, places: Ints
) -> None:
    for place in places:
        copy_member(archive, below(state, size), infected, place)


class FrontStrain(Strain):
    def __init__(self, search: Search, disease: Disease, capacity: int, rules: int) -> None:
        super().__init__(search, disease, capacity, 1)
        self._kept, self._archived = max(rules, ARCHIVED), 0
        room, genes = 3 * self._kept, len(search.layout.columns)
        points = np.zeros((len(disease.terms.codes), room))
        self._archive = Archive(new_population(room, genes, FIELDS), points)

    @property
    def front(self) -> tuple[Population, Floats]:
        """The archive, and [member, measure]."""
        members = np.arange(self._archived)
        return self._archive.members.take(members), self._archive.points.T[members]

    def _select(self) -> Floats:
        size, infected, codes = self.size, self.infected, self.disease.terms.codes
        points, margins = np.empty((size, len(codes))), np.empty(size)
        fill_points(codes, infected.counts[:size], self.search.index.rows, points)
        known = self._archive.points[:, : self._archived]
        units = 1 / np.maximum(np.abs(known).max(axis=1, initial=0.0), 1e-9)
        fill_margins(
            self._archive, self._archived, units, points, np.empty(known.shape[1]), margins
        )
        meets = infected.fitness[:size] > FLOOR
        self._admit(points, np.flatnonzero(meets & (margins >= 0)))
        # The rules that miss a threshold keep their penalties, which are below every margin.
        merit = np.where(meets, np.maximum(margins, FLOOR / 2), infected.fitness[:size])
        return self._with_carriers(merit)

    def _admit(self, points: Floats, offered: Ints) -> None:
        archive, kept = self._archive, self._kept
        for start in range(0, len(offered), kept):
            some = offered[start : start + kept]
            self._archived = admit(archive, self._archived, self.infected, points, some)
            if self._archived > 2 * kept:
                stay = well_spread(archive.points.T[: self._archived], kept)
                for array in (*archive.members, archive.points.T):
                    array[:kept] = array[stay]
                self._archived = kept

    def _with_carriers(self, merit: Floats) -> Floats:
        """Members of the archive take the free places, and then those of the weakest."""
        capacity = len(self.fates)
        wanted = min(self._archived, max(1, int(_CARRIERS * capacity)))
        self.size = min(capacity, len(merit) + wanted)
        merit = np.append(merit, np.full(self.size - len(merit), -np.inf))
        places = np.argsort(merit, kind="stable")[:wanted]
        add_carriers(
            self._archive.members, self._archived, self.search.state, self.infected, places
        )
        merit[places] = 0.0
        return merit
