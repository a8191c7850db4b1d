"""With a minimum confidence: the widest groups that reach it, called windows.

Beside them are the widest groups at lower and higher confidences, for the user to trade one for
the other. A window was made to just reach its confidence in these rows, so it falls short in
others. By how much is measured by cross-validation of the whole search.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from math import sqrt
from operator import gt
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.explaining import Finding, Findings
from narm_core.algorithms.auto.limits import is_allowed
from narm_core.algorithms.auto.subgroups import SearchSpace, SubgroupSearch
from narm_core.arrays import Ints, Mask
from narm_core.counting.rowsets import RowSets, row_mask
from narm_core.inference.targets import FEWEST_HITS, Target, is_asked
from narm_core.rules.rule import Alternative, Expected, Rule, RuleKey
from narm_core.rules.thresholds import meets
from narm_core.search.placing import Placing
from narm_core.search.windows import Boxes, BoxRules
from narm_core.selection.overlap import Coverage, is_near_copy
from narm_core.settings import Settings
from narm_core.stats.fit import Fit
from narm_core.table.design.model import Design
from narm_core.templates.space import Space

_MOST_COLUMNS, _MOST_COLUMNS_UNASKED = 12, 5
_MOST_TARGETS = 100
"""With more, only those that something else was found for are searched."""
_STEPS = 8
_MOST_WINDOWS = 3
_LEAST_ADDED = 0.15
"""Of the widest window's rows, by a further one."""
_TRIED, _STARTS = 5, 4
_TRIES_FOR_SAFETY, _OVERSHOOT = 3, 1.3
_FOLDS = 5
_SHORT_TABLE = 2000
"""It is cross-validated twice."""
_USUAL_LUCK, _PRIOR_WEIGHT = 0.9, 3.0
"""What real tables give. It steadies the folds, each of whose windows weighs about 0.15."""
_PULL = 0.2
"""Toward the usual confidence, so that a window with no exception still has an error."""
_RARE = 5
"""Confidences are looked for up to this many times the usual one, or the one that is wanted."""


class Windows(NamedTuple):
    reaching: list[Rule]
    """The widest first, with the narrower and purer ones folded under it."""
    short: list[Rule]
    """The wider ones that fall short, and the nearest miss that is not supported."""
    evaluations: int

    def added_to(
        self, listing: Sequence[Rule], set_aside: Sequence[Rule], sets: RowSets
    ) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
        """The windows lead the list. A rule that says the same as one is folded under it."""
        keys = {rule.key for window in self.reaching for rule in (window, *window.folded)}
        members: dict[RuleKey, list[Rule]] = {w.key: list(w.folded) for w in self.reaching}
        rest = []
        for rule in listing:
            others = tuple(r for r in rule.folded if r.key not in keys)
            alike = (w.key for w in self.reaching if rule.key in keys or _is_alike(rule, w, sets))
            if (home := next(alike, None)) is None:
                rest.append(structs.replace(rule, folded=others))
            else:
                leader = [] if rule.key in keys else [structs.replace(rule, folded=())]
                members[home] += [*leader, *others]
        above = max((rule.fitness or 0.0 for rule in rest if not _is_window(rule)), default=0.0)
        windows = [
            structs.replace(
                w, fitness=above + w.counts.both / w.counts.total, folded=tuple(members[w.key])
            )
            for w in self.reaching
        ]
        listed = sorted([*windows, *rest], key=lambda rule: -(rule.fitness or 0.0))
        keys |= {rule.key for rule in self.short}
        return tuple(listed), (*(r for r in set_aside if r.key not in keys), *self.short)


def _is_window(rule: Rule) -> bool:
    return rule.evidence is not None and rule.evidence.expected is not None


def _is_alike(rule: Rule, window: Rule, sets: RowSets) -> bool:
    is_rival = rule.consequent == window.consequent and not rule.trend
    return is_rival and is_near_copy(Coverage(rule.key, sets), Coverage(window.key, sets))


def can_reach(space: Space, settings: Settings) -> bool:
    """Not where a confidence is no answer: to a treatment's effect, a hazard or a rate."""
    question = space.question
    is_other = question.compare or question.kind or question.planned
    return bool(settings.min_confidence) and not is_other


class WindowSearch:
    """For one target. Boxes are found on the sample, and their bounds placed on the whole table."""

    def __init__(self, space: SearchSpace, target: Target, closed: Collection[str]) -> None:
        self._space, self._job, self._then = space, space.job, (target.then(target.sign),)
        self._known, self._hits = self._rows_of(space.analysis.sets, space.view.table.rows)
        self._all_known, self._all_hits = self._rows_of(space.sets, self._job.table.rows)
        self._usual = _rate(self._all_hits, self._all_known)
        self._highest = min(1.0, max(_RARE * self._usual, 2 * self._job.min_confidence))
        optional = {role.name for role in self._job.space.roles if not role.required}
        closed = {*closed, *optional.intersection([*self._job.space.numbering, space.unit])}
        self._fixed = {role.name for role in self._job.space.roles if role.fixed is not None}
        self.evaluations = 0
        self._rules = self._box_rules(target, closed) if 0 < self._usual < 1 else None

    def added_to(self, findings: Findings) -> Findings:
        """With no question, the widest window only competes with the rules that were found."""
        share, listed = self._job.min_confidence, list(findings.listed)
        is_open = self._rules is not None and self._usual < share
        is_open &= self._space.outcomes <= _MOST_TARGETS or bool(listed or findings.others)
        rows = self._known, self._all_known
        rule = self._supported(self._boxes(self._known), share, *rows) if is_open else None
        if rule and not any(_is_alike(f.rule, rule, self._space.analysis.sets) for f in listed):
            listed.append(Finding(rule, 0.0, 0.0))
        return Findings(listed, findings.others, findings.evaluations + self.evaluations)

    def windows(self) -> Windows:
        if self._rules is None:
            return Windows([], [], 0)
        wanted, rows = self._job.min_confidence, (self._known, self._all_known)
        boxes = self._boxes(self._known)
        shares = sorted({wanted, *_steps(self._usual, self._on_table(boxes.purest))})
        found = {share: self._supported(boxes, share, *rows) for share in shares}
        misses = []
        if not found[wanted]:
            tried = list(
                self._judged(boxes.reaching(self._on_sample(wanted), earned=False), wanted, *rows)
            )
            found[wanted] = next((rule for rule in tried if rule.verdict == "supported"), None)
            misses = [] if found[wanted] else tried[:1]
        luck = self._luck([share for share, rule in found.items() if rule], self._known)
        rules = [self._expecting(rule, luck) for rule in found.values() if rule]
        rules += self._toward_safety(boxes, found[wanted], luck)
        frontier = _frontier(rules, wanted)
        reaching = [r for r in frontier if meets(r.counts, 0, wanted) and self._usual < wanted]
        if not reaching:
            return Windows([], [*frontier, *misses], self.evaluations)
        first = structs.replace(reaching[0], folded=tuple(reaching[1:]))
        further = list(self._further(first, luck, {rule.key for rule in frontier}))
        return Windows([first, *further], frontier[: -len(reaching)], self.evaluations)

    def _toward_safety(self, boxes: Boxes, rule: Rule | None, luck: float) -> list[Rule]:
        """A window that is purer by just so much that it can be expected to reach the target."""
        wanted = self._job.min_confidence
        for step in range(_TRIES_FOR_SAFETY + 1):
            if rule is None:
                break
            own, expected = _confidences(rule := self._expecting(rule, luck))
            if expected >= wanted:
                return [rule]
            share = own + _OVERSHOOT * (wanted - expected)
            is_open = share <= 1 and step < _TRIES_FOR_SAFETY
            rule = self._supported(boxes, share, self._known, self._all_known) if is_open else None
        return []

    def _further(self, first: Rule, luck: float, taken: set[RuleKey]) -> Iterator[Rule]:
        """Each is the widest among the rows that those before it leave."""
        wanted, space, last = self._job.min_confidence, self._space, first
        left, all_left = self._known, self._all_known
        for _ in (n for n in range(1, _MOST_WINDOWS) if self._may_go_on):
            left = left & ~space.analysis.mask(space.analysis.sets.of_side(last.antecedent))
            all_left = all_left & ~row_mask(space.sets.of_side(last.antecedent), len(all_left))
            rule = self._supported(self._boxes(left), wanted, left, all_left)
            if rule is None or rule.key in taken:
                return
            new = all_left & row_mask(space.sets.of_side(rule.antecedent), len(all_left))
            if np.count_nonzero(new) < _LEAST_ADDED * first.counts.antecedent:
                return
            yield (last := self._expecting(rule, luck))

    @property
    def _may_go_on(self) -> bool:
        """A budget never cuts the first search short, only those that follow it."""
        budget = self._job.settings.budget
        return not self._job.stop.requested and (budget is None or self.evaluations < budget)

    def _rows_of(self, sets: RowSets, size: int) -> tuple[Mask, Mask]:
        known, hits = sets.known(self._then, ()), sets.of_side(self._then)
        return row_mask(known, size), row_mask(known & hits, size)

    def _box_rules(self, target: Target, closed: Collection[str]) -> BoxRules:
        """Of many columns, those that the beam search and the screen put first."""
        space, view = self._space, self._space.view
        opening, _, room, required = space.limits.openings(
            target.columns, closed, space.allowance.depth + 1
        )
        features = np.flatnonzero(opening.any(axis=0)).tolist()
        names = dict.fromkeys(view.features[number].column.name for number in features)
        most = _MOST_COLUMNS if is_asked(self._job.space) else _MOST_COLUMNS_UNASKED
        if len(names) > most:
            fit = Fit(space.analysis.outcome(self._then))
            search = SubgroupSearch(space, fit, self._hits, (0.0, 1.0), most)
            search.close(closed)
            led = [view.features[n].column.name for lead in search.leads() for n in lead.features]
            self.evaluations += search.evaluations
            ranked = (name for name in (*led, *space.screen.best(fit)) if name in names)
            chosen = list(dict.fromkeys(ranked))[:most]
            chosen += [role.name for role in view.roles if role.required]
            features = [n for n in features if view.features[n].column.name in chosen]
        fewest = max(self._job.min_support * len(view.sample), FEWEST_HITS)
        return BoxRules(features, opening, room, required, space.bars, fewest)

    def _boxes(self, rows: Mask) -> Boxes:
        assert self._rules is not None
        highest = self._on_sample(self._highest)
        boxes = Boxes(self._space.view, self._rules, rows, self._hits, highest)
        self.evaluations += boxes.evaluations
        return boxes

    def _on_sample(self, share: float) -> float:
        """A sample holds more than its share of a rare class, which raises all odds alike."""
        return _with_odds(share, self._usual, _rate(self._hits, self._known))

    def _on_table(self, share: float) -> float:
        return _with_odds(share, _rate(self._hits, self._known), self._usual)

    def _supported(self, boxes: Boxes, share: float, rows: Mask, all_rows: Mask) -> Rule | None:
        """The confidence that was asked for is worth several starts."""
        is_wanted = share == self._job.min_confidence and is_asked(self._job.space)
        starts = _STARTS if is_wanted else 1
        found = boxes.reaching(self._on_sample(share), starts)[: _TRIED * starts]
        rules = self._judged(found, share, rows, all_rows)
        return next((rule for rule in rules if rule.verdict == "supported"), None)

    def _judged(
        self, boxes: list[Alternative], share: float, rows: Mask, all_rows: Mask
    ) -> Iterator[Rule]:
        """Those that reach the share, among `all_rows` and in the whole table; the widest first."""
        job, space, placing = self._job, self._space, self._placing(rows)
        balanced = (
            placing.balanced(b, self._on_sample(share)) for b in boxes if not job.stop.requested
        )
        placed = list(dict.fromkeys(filter(None, balanced)))
        placed.sort(key=lambda box: -space.analysis.sets.of_alternative(box).bit_count())
        whole = Placing(job.ranks, self._fixed, all_rows, self._all_hits)
        for box in (box for box in placed if not job.stop.requested):
            if exact := whole.widened(box, share) if len(rows) < len(all_rows) else box:
                rule = Rule((exact,), self._then, space.sets.counts((exact,), self._then))
                if meets(rule.counts, job.min_support, share) and is_allowed(job, rule.key):
                    yield structs.replace(rule, evidence=space.judge.evidence(rule))

    def _placing(self, rows: Mask) -> Placing:
        return Placing(self._space.view.ranks, self._fixed, rows, self._hits)

    def _luck(self, shares: Collection[float], rows: Mask) -> float:
        """By how many of their `_error`s windows fall short in the rows that were held out.

        It is one least-squares figure for all the confidences, since each alone would be noisy.
        """
        view, hits, shortfall, squares = self._space.view, self._hits, 0.0, 0.0
        usual, design = _rate(hits, self._known), self._space.analysis.dependence.design
        repeats = (1 + (view.table.rows <= _SHORT_TABLE and not design.is_series)) * bool(shares)
        for repeat in range(repeats):
            folds = _folds(design, np.random.default_rng([self._job.settings.seed, repeat]))
            for fold in (fold for fold in range(_FOLDS) if self._may_go_on):
                seen, unseen = rows & (folds != fold), rows & (folds == fold)
                boxes, placing = self._boxes(seen), self._placing(seen)
                for share in map(self._on_sample, shares):
                    found = boxes.reaching(share) or boxes.reaching(share, earned=False)
                    placed = (placing.balanced(box, share) for box in found[:_TRIED])
                    if (box := next(filter(None, placed), None)) is None:
                        continue
                    inside = reduce(
                        np.logical_and, (c.rows(view.table.column(c.column)) for c in box)
                    )
                    rate, count = _rate(hits, inside & seen), int(np.count_nonzero(inside & unseen))
                    error = _error(box, rate, usual, int(np.count_nonzero(inside & seen)))
                    shortfall += count * error * (rate - _rate(hits, inside & unseen))
                    squares += count * error**2
        return max(0.0, (shortfall + _PRIOR_WEIGHT * _USUAL_LUCK) / (squares + _PRIOR_WEIGHT))

    def _expecting(self, rule: Rule, luck: float) -> Rule:
        counts = rule.counts
        assert rule.evidence is not None
        rate = counts.both / counts.antecedent
        error = _error(rule.antecedent[0], rate, self._usual, counts.antecedent)
        rate = max(rate - luck * error, min(rate, self._usual))
        as_if = structs.replace(rule, counts=counts._replace(both=round(rate * counts.antecedent)))
        low, high = self._space.judge.confidence_range(as_if, 0)
        expected = Expected(rate, min(low, rate), max(high, rate))
        return structs.replace(rule, evidence=structs.replace(rule.evidence, expected=expected))


def _error(box: Alternative, rate: float, usual: float, rows: int) -> float:
    """The standard error of a confidence, raised for the bounds and values that were chosen."""
    chosen = sum(
        2 - c.bounds.count(None) if c.bounds else max(1, len(c.labels)) ** 0.5 for c in box
    )
    share = rate - _PULL * (rate - usual)
    return sqrt(share * (1 - share) * chosen / rows)


def _rate(hits: Mask, rows: Mask) -> float:
    return int(np.count_nonzero(hits & rows)) / max(1, int(np.count_nonzero(rows)))


def _with_odds(share: float, before: float, after: float) -> float:
    """The share, with its odds changed as those of `before` are to give `after`."""
    raised, lowered = share * after * (1 - before), (1 - share) * before * (1 - after)
    return share if before == after else raised / (raised + lowered or 1.0)


def _steps(usual: float, purest: float) -> list[float]:
    """Round confidences between the two."""
    units = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
    unit = next((u for u in units if (purest - usual) / u >= _STEPS / 2), units[-1])
    steps = np.arange(np.ceil(usual / unit + 0.5), purest / unit + 1e-9) * unit
    return [*steps.round(3).tolist(), float(np.floor(purest * 100 + 1e-9) / 100)]


def _frontier(rules: list[Rule], wanted: float) -> list[Rule]:
    """The widest first. A narrower one must be purer, and promise more too unless it is the first
    to reach the confidence that is wanted."""
    kept: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (-rule.counts.antecedent, -rule.counts.both)):
        is_first = meets(rule.counts, 0, wanted) and not (
            kept and meets(kept[-1].counts, 0, wanted)
        )
        if is_first or not kept or all(map(gt, _confidences(rule), _confidences(kept[-1]))):
            kept.append(rule)
    return kept


def _confidences(rule: Rule) -> tuple[float, float]:
    assert rule.evidence and rule.evidence.expected
    return rule.counts.both / rule.counts.antecedent, rule.evidence.expected.confidence


def _folds(design: Design, generator: np.random.Generator) -> Ints:
    """Each row's fold. A unit's rows stay together, and a series is cut into stretches."""
    if design.unit is not None and design.units >= _FOLDS:
        return (generator.permutation(design.units) % _FOLDS)[design.unit_of_row]
    order = design.order if design.is_series else generator.permutation(design.rows)
    return np.argsort(order) * _FOLDS // design.rows
