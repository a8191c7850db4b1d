"""The groups in which any numeric outcome is highest or lowest, beyond those already taken."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, log, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto import plan
from narm_core.algorithms.auto.beam import SPENT, Aim, grow, new_workspace
from narm_core.algorithms.auto.bounds import (
    Wanted,
    fitted_range,
    open_versions,
    without_stray_digits,
)
from narm_core.algorithms.auto.limits import Limits
from narm_core.algorithms.auto.pairs import Slices, best_pairs, slices_of
from narm_core.algorithms.auto.residuals import Residuals
from narm_core.algorithms.auto.sweeps import MOST_ROWS, pack
from narm_core.algorithms.job import Job
from narm_core.algorithms.threads import out_of_turn
from narm_core.answer.adjusting import Adjustment
from narm_core.arrays import Floats, Ints, Mask, Words
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache, Ranks
from narm_core.evidence.dependence import Dependence
from narm_core.rules.rule import Alternative
from narm_core.table.design.guess import design_of
from narm_core.templates.space import Role
from narm_core.view.encoded import View, sample_rows
from narm_core.view.features import RANGE, SET, Feature, features_of

_RARE_ROWS = 400
FEWEST_HITS = 3
_LEAST_SHARE_OF_HITS = 0.003
_SAFETY = 1.01
"""Thresholds are raised by this factor where bounds are fitted to only some of the rows."""
_CONDITION_COST = 0.96
_CHOICE_COST = 0.993
"""A longer rule must add more to be worth the reading: about 7% for a bound."""
_COST_OF_THE_USUAL = 0.8
"""For a group of most rows, and for what is not ticked."""
_MOST_ROWS_OF_A_SCALE = 2 / 3
_MOST_ROWS_OF_A_CLASS = 0.85
_OVERFIT = 0.7
"""The evidence that a choice among e options shows by luck."""
_BAR_OFFSET = 1.0
_SEEDS = 2
_AS_GOOD = 0.9
_PLAINLY = 2.0
"""In standard errors."""


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """What the searches for all outcomes of a job share."""

    job: Job
    view: View
    rows: Ints
    """The view's rows, as positions in the job's table."""
    outcomes: int
    allowance: plan.Allowance
    dependence: Dependence
    limits: Limits
    slices: Slices | None

    @cached_property
    def columns(self) -> int:
        return len(set(self.view.grid.columns.tolist()))

    @cached_property
    def unit(self) -> str | None:
        """The column that names the units, if If may use it and need not."""
        unit = self.dependence.design.unit
        role = None if unit is None else self.job.space.by_name.get(unit.name)
        return role.name if role and role.can_left and not role.required else None

    @cached_property
    def condition_costs(self) -> Floats:
        """[feature, whether the condition holds its first bin]"""
        costs = np.full((len(self.view.features), 2), _CONDITION_COST)
        for cost, feature in zip(costs, self.view.features, strict=True):
            if feature.column.is_tick:
                cost[1] *= _COST_OF_THE_USUAL
        return costs

    @cached_property
    def bars(self) -> Floats:
        """A little under what a verdict will ask of each condition, by the rule's length."""
        thens = sum(role.can_right for role in self.view.roles)
        lengths = range(len(self.view.roles) + self.allowance.depth + 1)
        ifs = (comb(self.columns, min(n, self.columns // 2, 8)) for n in lengths)
        return np.array([log(choices * max(thens, 1)) + _BAR_OFFSET for choices in ifs])


def search_space(job: Job, roles: Sequence[Role], outcomes: int, rounds: int) -> SearchSpace:
    effort, seed = plan.EFFORTS[job.choice("effort")], job.settings.seed
    table, ranks = job.table, job.ranks
    rows = sample_rows(table, roles, plan.fitted_rows(effort, len(roles)), seed, _RARE_ROWS)
    if len(rows) < table.rows:
        names = [*(role.name for role in roles), *job.space.question.adjust]
        table = replace(table, design=design_of(table)).select(names).take(rows)
        ranks = RankCache(table)
    features = [
        feature
        for role in roles
        if role.can_left and not job.stop.requested
        for feature in features_of(role, table.column(role.name), ranks)
    ]
    size = plan.searched_rows(effort, outcomes, len(features))
    view = View(table, ranks, roles, features, sample_rows(table, roles, size, seed, _RARE_ROWS))
    candidates = job.settings.budget or plan.UNLIMITED
    allowance = plan.allowance_of(
        effort, outcomes, candidates, len(view.sample), len(features), rounds
    )
    return SearchSpace(
        job,
        view,
        rows,
        outcomes,
        allowance,
        Dependence(table),
        Limits(job, view),
        slices_of(view, allowance.pairing),
    )


class Outcome(NamedTuple):
    """A number for each row of the view."""

    columns: tuple[str, ...]
    """Those that it comes from."""
    amounts: Floats
    known: Mask
    hits: Mask
    """The rows that meet the Then of a higher group. The others meet that of a lower one."""
    favour: tuple[float, float]
    """The weight of lower groups and of higher ones; 0 for those that are not wanted."""


class Lead(NamedTuple):
    """A group with coarse bounds."""

    features: tuple[int, ...]
    members: np.ndarray
    sign: int
    nats: float
    is_promising: bool
    """Whether each of its conditions seems to earn its place."""


class Subgroup(NamedTuple):
    conditions: Alternative
    sign: int
    """1 if its outcome is higher, -1 if lower."""
    rows: Mask
    """Over the view's rows."""


class SubgroupSearch:
    """Rounds of search on one outcome. One thread at a time may use it."""

    def __init__(
        self, space: SearchSpace, outcome: Outcome, closed: Collection[str], singles: int
    ) -> None:
        job, view, allowance = space.job, space.view, space.allowance
        self._space, self._outcome = space, outcome
        adjust = job.space.question.adjust
        rows_each = space.dependence.rows_each(adjust)
        adjustment = Adjustment(view.table, adjust, outcome.known, rows_each) if adjust else None
        self.residuals = Residuals(outcome.amounts, outcome.known, adjustment)
        self._entries = self._packed()
        self._taken = [view.bitmap(self.residuals.known)]
        safety = 1.0 if view.table.rows == job.table.rows else _SAFETY
        hits = np.count_nonzero(outcome.hits & outcome.known)
        rarer = min(hits, np.count_nonzero(outcome.known) - hits)
        fewest = max(job.min_support * safety * view.table.rows, _LEAST_SHARE_OF_HITS * rarer)
        self._wanted = Wanted(
            1.0, float(max(fewest, FEWEST_HITS)), min(1.0, job.min_confidence * safety)
        )
        sampled = self._entries[view.sample]
        openings = space.limits.openings(outcome.columns, closed, allowance.depth)
        self._crude = sampled
        self._sampled_rows = max(1, int(np.count_nonzero(sampled)))
        is_class = np.array_equal(outcome.amounts, outcome.hits)
        self._most_rows = _MOST_ROWS_OF_A_CLASS if is_class else _MOST_ROWS_OF_A_SCALE
        self._aim = Aim(
            sampled,
            sampled[:0],
            self._taken[0],
            *openings,
            space.bars,
            np.array(outcome.favour, np.float64),
            float(max(fewest * len(sampled) / view.table.rows, FEWEST_HITS)),
            self._wanted.min_confidence,
            max(singles, allowance.width),
            allowance.width,
        )
        self._pool, self._scratch = new_workspace(
            view.grid, self._aim, _SEEDS, allowance.candidates, job.stop.flag
        )

    @property
    def evaluations(self) -> int:
        return int(self._scratch.meter[SPENT])

    def close(self, columns: Collection[str]) -> None:
        """From now on, these are the columns that If may not use."""
        space = self._space
        openings = space.limits.openings(self._outcome.columns, columns, space.allowance.depth)
        self._aim = self._aim._replace(opening=openings.opening)

    def weight_of(self, group: Subgroup) -> float:
        """How much more or less it is wanted than another that explains as much."""
        is_usual = np.count_nonzero(group.rows) > self._most_rows * self.residuals.rows
        return self._outcome.favour[group.sign > 0] * (_COST_OF_THE_USUAL if is_usual else 1)

    def _packed(self) -> Ints:
        entries = np.empty(len(self.residuals.values), np.int64)
        pack(self.residuals.values, self._outcome.hits, self.residuals.known, entries)
        return entries

    def leads(self) -> list[Lead]:
        """One round of the beam search. The group that seems to add most comes first."""
        if not self._aim.opening.size:
            return []
        pool, view = self._pool, self._space.view
        with out_of_turn():
            used = grow(view.grid, self._aim, pool, self._scratch, self._seed())
        lengths, signs = pool.lengths[:used], pool.signs[:used]
        scores = pool.scores[:used] * self._credit(pool.rows[:used])
        is_whole = (lengths >= max(self._aim.owed, 1)) & (pool.margins[:used] > -np.inf)
        slots = np.flatnonzero(is_whole & (scores > 0))
        features, members = pool.features[:used].tolist(), pool.members[:used].astype(bool)
        return [
            Lead(
                tuple(features[slot][: lengths[slot]]),
                members[slot],
                int(signs[slot]),
                float(scores[slot]),
                bool(pool.margins[slot] >= 0),
            )
            for slot in slots[np.argsort(-self._merits(scores)[slots], kind="stable")].tolist()
        ]

    def _merits(self, scores: Floats) -> Floats:
        """What a rule adds, less what it costs to read and what luck gave it."""
        pool, used = self._pool, len(scores)
        lengths, choices = pool.lengths[:used], pool.choices[:used]
        costs = self._space.condition_costs[pool.features[:used], pool.members[:used, :, 0]]
        weights = costs.prod(axis=1, where=np.arange(costs.shape[1]) < lengths[:, None])
        weights *= _CHOICE_COST**choices * self._aim.favour[(pool.signs[:used] > 0) * 1]
        # Of a group and its mirror image, the exception is the news.
        shares = (pool.sums[:used] & MOST_ROWS) / self._sampled_rows
        weights[shares > self._most_rows] *= _COST_OF_THE_USUAL
        merits: Floats = scores * weights - _OVERFIT * choices
        return merits

    def _credit(self, bitmaps: Words) -> Floats | float:
        """A group that overlaps those taken adds more than its sum of residuals shows."""
        if len(self._taken) == 1:
            return 1.0
        taken = np.array(self._taken)
        shared = np.bitwise_count(np.vstack([taken, bitmaps])[:, None] & taken).sum(2, np.float64)
        gram, overlaps = shared[: len(taken)], shared[len(taken) :]
        sizes = overlaps[:, 0]
        fitted = np.linalg.solve(gram + 1e-6 * np.eye(len(taken)), overlaps.T)
        new = sizes - np.einsum("sk,ks->s", overlaps, fitted)
        credit: Floats = sizes * (1 - sizes / gram[0, 0]) / new.clip(1e-9)
        return credit

    def _seed(self) -> int:
        """Start the first round also from the best pair of slices, in each direction."""
        slices, aim, pool, meter = self._space.slices, self._aim, self._pool, self._scratch.meter
        is_free = not aim.owed and min(len(aim.opening), aim.numeric_room) >= 2
        if slices is None or len(self._taken) > 1 or not is_free or not slices.pairs:
            return 0
        if 2 * slices.pairs > self._space.allowance.candidates - meter[SPENT]:
            return 0
        meter[SPENT] += slices.pairs
        high = self._space.view.bitmap(self.residuals.values > 0)
        scores, partners = best_pairs(slices, aim.known, high, aim.opening[0], self._scratch.stop)
        slot = 2
        for side, best in enumerate(scores.argmax(axis=1).tolist()):
            if aim.favour[side] and scores[side, best] >= 2 * log(slices.pairs):
                pool.members[slot], pool.lengths[slot], pool.signs[slot] = 0, 2, 2 * side - 1
                for place, part in enumerate((best, partners[side, best])):
                    pool.features[slot, place], start, end = slices.bins[part]
                    pool.members[slot, place, start:end] = 1
                slot += 1
        return slot - 2

    def placed(self, lead: Lead) -> Subgroup:
        """With exact bounds, as round as the data allow."""
        view = self._space.view
        features = [view.features[number] for number in lead.features]
        members = [lead.members[place, : feature.width] for place, feature in enumerate(features)]
        conditions = [f.condition(member) for f, member in zip(features, members, strict=True)]
        masks = [c.rows(f.column) for c, f in zip(conditions, features, strict=True)]
        wanted = self._wanted._replace(sign=float(lead.sign))
        for place, feature in enumerate(features):
            if feature.shape == RANGE and feature.width > 2:
                others = _all(self.residuals.known, masks[:place] + masks[place + 1 :])
                levels, ranks = feature.levels(members[place]), view.ranks[feature.column.name]
                fitted = fitted_range(ranks, levels, others, self._entries, wanted)
                if fitted is not None:
                    conditions[place], masks[place] = fitted, fitted.rows(feature.column)
            elif feature.shape == SET and feature.width > 3 and self.residuals.groups:
                others = _all(self.residuals.known, masks[:place] + masks[place + 1 :])
                member = self._truthful(feature, members[place], others, lead.sign)
                conditions[place] = feature.condition(member)
                masks[place] = conditions[place].rows(feature.column)
        for place, feature in enumerate(features):
            if feature.shape == RANGE:
                ranks = view.ranks[feature.column.name]
                conditions[place] = without_stray_digits(conditions[place], ranks)
                rest = masks[:place] + masks[place + 1 :]
                if wider := self._opened(conditions[place], ranks, rest, lead.sign):
                    conditions[place], masks[place] = wider, wider.rows(feature.column)
        order = sorted(range(len(features)), key=lead.features.__getitem__)
        rows = _all(self.residuals.known, masks)
        return Subgroup(tuple(conditions[place] for place in order), lead.sign, rows)

    def _opened(
        self, condition: Condition, ranks: Ranks, others: Sequence[Mask], sign: int
    ) -> Condition | None:
        """After `x ≥ 20`, `x ≥ 10` adds just what `x in [10, 19]` does, and is true by itself."""
        residuals = self.residuals
        if not residuals.groups or not (versions := open_versions(condition, ranks)):
            return None
        rows = _all(residuals.known, others)

        def lean(version: Condition) -> float:
            inside = rows & version.rows(ranks.column)
            return sign * float(residuals.crude.sum(where=inside)) / sqrt(inside.sum() or 1)

        def added(version: Condition) -> float:
            return residuals.added_by(residuals.contrast(rows & version.rows(ranks.column)))

        wider = max(versions, key=lean)
        is_as_good = lean(wider) > lean(condition) and added(wider) >= _AS_GOOD * added(condition)
        return wider if is_as_good else None

    def _truthful(self, feature: Feature, member: Mask, rows: Mask, sign: int) -> Mask:
        """A set names no value of which it is plainly untrue, though that may mend other rules."""
        at = np.flatnonzero(rows)
        bins, values = feature.bins(at), self.residuals.crude[at]
        sizes = np.bincount(bins, minlength=feature.width + 1)[:-1]
        excess = sign * np.bincount(bins, values - values.mean(), feature.width + 1)[:-1]
        is_named = member if 2 * np.count_nonzero(member) <= feature.width else ~member
        against = np.where(member, -excess, excess) > _PLAINLY * values.std() * np.sqrt(sizes)
        mended: Mask = (member ^ (is_named & against)) & feature.allowed
        return mended if 0 < np.count_nonzero(mended) < feature.width else member

    def take(self, group: Subgroup, contrast: Floats) -> None:
        """Later rounds search what it leaves unexplained."""
        view = self._space.view
        self.residuals.allow_for(contrast)
        self._taken.append(view.bitmap(group.rows))
        self._entries = self._packed()
        self._aim = self._aim._replace(entries=self._entries[view.sample], crude=self._crude)


def _all(rows: Mask, masks: Sequence[Mask]) -> Mask:
    for mask in masks:
        rows = rows & mask
    return rows


def best_subgroups(
    job: Job, outcome: Floats, rounds: int = 3, each_round: int = 12
) -> Iterator[Subgroup]:
    """The best Ifs for a number given for each row of the job's table, NaN where there is none.

    Both higher and lower groups come, best first in each round, and none is tested. Each round
    searches what the best of the earlier ones leave unexplained. The job's algorithm must be Auto.
    """
    space = search_space(job, [role for role in job.space.roles if role.can_left], 1, rounds)
    amounts = outcome[space.rows]
    known = ~np.isnan(amounts)
    if not known.any():
        return
    amounts = np.nan_to_num(amounts / (np.abs(amounts[known]).max() or 1.0))
    hits = amounts > amounts[known].mean()
    search = SubgroupSearch(space, Outcome((), amounts, known, hits, (1, 1)), (), each_round)
    seen: set[Alternative] = set()
    for _ in range(rounds):
        groups = [search.placed(lead) for lead in search.leads()[:each_round]]
        if not groups:
            return
        for group in groups:
            if group.conditions not in seen:
                seen.add(group.conditions)
                yield group
        search.take(groups[0], search.residuals.contrast(groups[0].rows))
