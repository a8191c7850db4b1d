"""The groups in which any numeric outcome is highest or lowest, beyond those already taken."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb, log, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto import plan
from narm_core.algorithms.auto.limits import Limits
from narm_core.algorithms.job import Job
from narm_core.algorithms.threads import out_of_turn
from narm_core.arrays import Floats, Ints, Mask, Words
from narm_core.conditions import Condition
from narm_core.counting.ranks import Ranks
from narm_core.counting.rowsets import RowSets
from narm_core.inference.analysis import Analysis
from narm_core.inference.judge import Judge
from narm_core.inference.targets import FEWEST_HITS
from narm_core.inference.testing import ScoreTest
from narm_core.outcomes.outcome import Outcome
from narm_core.rules.rule import Alternative
from narm_core.search.beam import SPENT, Aim, grow, new_workspace
from narm_core.search.bounds import Wanted, fitted_range, open_versions, without_stray_digits
from narm_core.search.encoded import View, sample_rows
from narm_core.search.features import RANGE, SET, Feature, features_of
from narm_core.search.pairs import Slices, best_pairs, slices_of
from narm_core.search.screen import Screen
from narm_core.search.sweeps import MOST_ROWS, pack
from narm_core.stats.fit import Fit
from narm_core.terms.trends import Scale, scale_for

_RARE_ROWS = 400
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


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """What the searches for all outcomes of a job share."""

    job: Job
    view: View
    judge: Judge
    """It tests on the view's rows."""
    sets: RowSets
    """Of the whole table."""
    screen: Screen
    outcomes: int
    allowance: plan.Allowance
    limits: Limits
    slices: Slices | None

    @property
    def analysis(self) -> Analysis:
        return self.judge.analysis

    @cached_property
    def scales(self) -> Callable[[str], Scale | None]:
        """None for a column that can have no trend."""
        return lru_cache(None)(lambda n: scale_for(self.view.ranks[n], self.job.table.column(n)))

    @cached_property
    def columns(self) -> int:
        return len(set(self.view.grid.columns.tolist()))

    @cached_property
    def unit(self) -> str | None:
        """The column that names the units, if If may use it and need not."""
        unit = self.analysis.dependence.design.unit
        role = self.job.space.by_name.get(unit.name) if unit and unit.labels else None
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


def search_space(job: Job, whole: Analysis, outcomes: int, rounds: int) -> SearchSpace:
    """A long table is searched, and tested, on a sample of its rows."""
    effort, roles = plan.EFFORTS[job.choice("effort")], job.space.roles
    size = plan.searched_rows(effort, outcomes, len(roles))
    analysis = whole.sample(sample_rows(job.table, roles, size, job.settings.seed, _RARE_ROWS))
    table, ranks = analysis.table, analysis.ranks
    features = [
        feature
        for role in roles
        if role.can_left and not job.stop.requested
        for feature in features_of(role, table.column(role.name), ranks)
    ]
    view = View(table, ranks, roles, features, np.arange(table.rows))
    names = list(dict.fromkeys(feature.column.name for feature in features))
    candidates = job.settings.budget or plan.UNLIMITED
    allowance = plan.allowance_of(
        effort, outcomes, candidates, len(view.sample), len(features), rounds
    )
    return SearchSpace(
        job,
        view,
        Judge(analysis, job.space),
        whole.sets,
        Screen(ranks, names, table.rows),
        outcomes,
        allowance,
        Limits(job, view),
        slices_of(view, allowance.pairing),
    )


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
        self,
        space: SearchSpace,
        fit: Fit[Outcome],
        hits: Mask,
        favour: tuple[float, float],
        singles: int,
    ) -> None:
        """`hits` are the rows that meet the Then of a higher group, and the others of a lower."""
        job, view, allowance, known = space.job, space.view, space.allowance, fit.outcome.known
        self._space, self._hits, self._known = space, hits, known
        self.fit, self._crude = fit, fit.outcome.weights * fit.gradient
        self._entries = self._packed()
        self._taken = [view.bitmap(known)]
        safety = 1.0 if view.table.rows == job.table.rows else _SAFETY
        count = np.count_nonzero(hits & known)
        rarer = min(count, np.count_nonzero(known) - count)
        fewest = max(job.min_support * safety * view.table.rows, _LEAST_SHARE_OF_HITS * rarer)
        self._wanted = Wanted(
            1.0, float(max(fewest, FEWEST_HITS)), min(1.0, job.min_confidence * safety)
        )
        self._first_entries = sampled = self._entries[view.sample]
        self._sampled_rows = max(1, int(np.count_nonzero(sampled)))
        is_class = fit.outcome.is_literal
        self._most_rows = _MOST_ROWS_OF_A_CLASS if is_class else _MOST_ROWS_OF_A_SCALE
        self._aim = Aim(
            sampled,
            sampled[:0],
            self._taken[0],
            *space.limits.openings(fit.outcome.columns, (), allowance.depth),
            space.bars,
            np.array(favour, np.float64),
            float(max(fewest * len(sampled) / view.table.rows, FEWEST_HITS)),
            self._wanted.min_confidence,
            max(singles, allowance.width),
            allowance.width,
        )
        self._pool, self._scratch = new_workspace(
            view.grid, self._aim, _SEEDS, allowance.candidates, job.stop.flag
        )
        self._has_moved = False

    @property
    def evaluations(self) -> int:
        return int(self._scratch.meter[SPENT])

    @property
    def required(self) -> int:
        """The conditions that the scheme or the settings demand of every If."""
        return self._aim.owed

    def close(self, columns: Collection[str]) -> None:
        """From now on, these are the columns that If may not use."""
        space = self._space
        openings = space.limits.openings(self.fit.outcome.columns, columns, space.allowance.depth)
        self._aim = self._aim._replace(opening=openings.opening)

    def follow(self, fit: Fit[Outcome], groups: Sequence[Mask] = ()) -> None:
        """Later rounds search what this fit leaves. `groups` are among its new terms."""
        view = self._space.view
        self.fit, self._has_moved = fit, True
        self._taken += map(view.bitmap, groups)
        self._entries = self._packed()
        # A treatment's groups are many only beside one another.
        crude = self._first_entries if fit.outcome.direction else self._first_entries[:0]
        self._aim = self._aim._replace(entries=self._entries[view.sample], crude=crude)

    def _packed(self) -> Ints:
        entries, fit = np.empty(len(self._known), np.int64), self.fit
        pack(fit.outcome.weights * fit.gradient, self._hits, self._known, entries)
        return entries

    def best_single(self, name: str, closed: Collection[str]) -> Subgroup | None:
        """The best condition on one column, however weak. None if it may not stand alone."""
        opening = self._space.limits.alone(self.fit.outcome.columns, closed, name)
        aim = self._aim._replace(opening=opening, crude=self._first_entries[:0], singles=3)
        leads = self._leads(aim, 0) if opening.any() else []
        return self.placed(leads[0]) if leads else None

    def leads(self) -> list[Lead]:
        """One round of the beam search. The group that seems to add most comes first."""
        return self._leads(self._aim, self._seed()) if self._aim.opening.size else []

    def _leads(self, aim: Aim, seeded: int) -> list[Lead]:
        pool, view = self._pool, self._space.view
        with out_of_turn():
            used = grow(view.grid, aim, pool, self._scratch, seeded)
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
        if slices is None or self._has_moved or not is_free or not slices.pairs:
            return 0
        if 2 * slices.pairs > self._space.allowance.candidates - meter[SPENT]:
            return 0
        meter[SPENT] += slices.pairs
        high = self._space.view.bitmap(self.fit.gradient > 0)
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
                others = _all(self._known, masks[:place] + masks[place + 1 :])
                levels, ranks = feature.levels(members[place]), view.ranks[feature.column.name]
                fitted = fitted_range(ranks, levels, others, self._entries, wanted)
                if fitted is not None:
                    conditions[place], masks[place] = fitted, fitted.rows(feature.column)
            elif feature.shape == SET and feature.width > 2 and self.fit.outcome.direction:
                others = _all(self._known, masks[:place] + masks[place + 1 :])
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
        rows = _all(self._known, masks)
        return Subgroup(tuple(conditions[place] for place in order), lead.sign, rows)

    def _opened(
        self, condition: Condition, ranks: Ranks, others: Sequence[Mask], sign: int
    ) -> Condition | None:
        """After `x ≥ 20`, `x ≥ 10` adds just what `x in [10, 19]` does, and is true by itself."""
        if not self._has_moved or not (versions := open_versions(condition, ranks)):
            return None
        rows = _all(self._known, others)

        def lean(version: Condition) -> float:
            inside = rows & version.rows(ranks.column)
            return sign * float(self._crude @ inside) / sqrt(np.count_nonzero(inside) or 1)

        def added(version: Condition) -> float:
            return ScoreTest(self.fit, (rows & version.rows(ranks.column)).astype(np.float64)).gain

        wider = max(versions, key=lean)
        is_as_good = lean(wider) > lean(condition) and added(wider) >= _AS_GOOD * added(condition)
        return wider if is_as_good else None

    def _truthful(self, feature: Feature, member: Mask, rows: Mask, sign: int) -> Mask:
        """A set holds only values on its side of the rate, though others may mend earlier rules."""
        at = np.flatnonzero(rows)
        bins, values = feature.bins(at), self._crude[at]
        is_known = bins < feature.width
        centred = values - (values[is_known].mean() if is_known.any() else 0.0)
        mended: Mask = member & (sign * np.bincount(bins, centred, feature.width + 1)[:-1] >= 0)
        return mended if mended.any() else member


def _all(rows: Mask, masks: Sequence[Mask]) -> Mask:
    for mask in masks:
        rows = rows & mask
    return rows
