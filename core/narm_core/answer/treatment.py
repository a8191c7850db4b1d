"""Where a treatment's link with the outcome differs from its link in the other rows."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer
from narm_core.answer.estimates import Estimate, mean_of
from narm_core.answer.levels import is_measured, midranks, sampled, scaled
from narm_core.answer.outcome import Outcome
from narm_core.answer.regression import Link, coefficients, expected_from, slopes_at
from narm_core.arrays import Floats, Mask
from narm_core.table.table import Column, Table
from narm_core.templates.question import arms_of

_MOST_ROWS = 100_000
_FOLDS = 5
_MOST_TERMS = 240
_MOST_DUMMIES = 12
_RIDGES = (1.0, 10.0, 100.0, 1e4)
_FEWEST_IN_AN_ARM = 10
_TAIL = 0.005


class Arms(NamedTuple):
    """The outcome with and without the treatment, in some rows."""

    treated_rows: int
    treated: float
    control_rows: int
    control: float
    difference: Estimate
    """Among rows alike, where columns are adjusted for."""


class Contrast(NamedTuple):
    inside: Arms
    rest: Arms

    @property
    def gap(self) -> Estimate:
        """How much greater the treatment's difference is inside the group."""
        inside, rest = self.inside.difference, self.rest.difference
        return Estimate.around(inside.value - rest.value, float(np.hypot(inside.error, rest.error)))


def arms_in(comparer: Comparer, outcome: Outcome, rows: Mask) -> Arms:
    values = comparer.values(outcome)
    arms = arms_of(comparer.table, comparer.question)
    adjustment = comparer.adjustment(
        comparer.question.adjust, rows & arms.known & ~np.isnan(values)
    )
    treated, known = arms.rows[adjustment.rows], values[adjustment.rows]
    parts = known[treated], known[~treated]
    first, second = map(mean_of, parts)
    difference = Estimate()
    if all(map(len, parts)):
        inflation = comparer.adjusted_inflation(adjustment, arms.rows, values)
        difference = adjustment.difference(treated, known, inflation)
    return Arms(len(parts[0]), first, len(parts[1]), second, difference)


class Interaction:
    """Tests whether the treatment's link with the outcome differs in a group.

    The other columns enter as two scores, of the outcome and of getting the treatment, each fitted
    without the row that it scores. They take out noise, and the bias of who was treated.

    An effect that is the same everywhere as a ratio differs as a difference, and the reverse. So a
    group must stand out on every scale that suits the outcome: differences, ratios and odds.
    """

    def __init__(self, comparer: Comparer, outcome: Outcome, covariates: Sequence[str]) -> None:
        table, values = comparer.table, comparer.values(outcome)
        arms = arms_of(table, comparer.question)
        self.rows = arms.known & ~np.isnan(values)
        for name in comparer.question.adjust:
            self.rows &= table.column(name).known
        self.rows = sampled(self.rows, _MOST_ROWS)
        self._treated, known = arms.rows[self.rows] * 1.0, values[self.rows]
        if outcome.is_mean and len(known):
            known = known.clip(*np.quantile(known, [_TAIL, 1 - _TAIL], method="nearest"))
        self._values = known / (np.abs(known).max(initial=0) or 1)
        self._links: list[Link] = ["identity"]
        self._links += ["log"] if known.min(initial=0) >= 0 else []
        self._links += [] if outcome.is_mean else ["logit"]
        terms = _terms(table, [*comparer.question.adjust, *covariates], self.rows)
        # Not kept between 0 and 1, which would lose how far beyond doubt a row's arm was.
        self._propensity = _cross_fitted(terms, self._treated)
        self._prognosis = _cross_fitted(terms, self._values)

    def responses(self) -> Floats:
        """For each row of the table, a noisy measure of how much more the treatment does there."""
        given, left = self._treated - self._propensity, self._values - self._prognosis
        responses = np.full(len(self.rows), np.nan)
        responses[self.rows] = given * (left - given * (given @ left) / ((given @ given) or 1))
        return responses

    def score(self, rows: Mask, group: Mask, beside: Sequence[Mask]) -> tuple[float, Floats]:
        """The z of the scale that shows least, and each row's part in it.

        It is taken on `rows`. `beside` are groups that are already known to differ.
        """
        responses = np.zeros(len(rows))
        used = rows[self.rows]
        inside, treated = group[self.rows][used] * 1.0, self._treated[used]
        if np.bincount((2 * inside + treated).astype(int), minlength=4).min() < _FEWEST_IN_AN_ARM:
            return 0.0, responses
        scores = [scaled(score[used]) for score in (self._prognosis, self._propensity)]
        terms = [np.ones(len(inside)), treated, *scores, scores[0] * scores[1]]
        terms += [scores[0] ** 2, scores[0] ** 3]
        terms += [inside, *(inside * score for score in scores)]
        for other in beside:
            terms += [other[self.rows][used] * 1.0, other[self.rows][used] * treated]
        design, values = np.array(terms), self._values[used]
        found = [_score_test(design, inside * treated, values, link) for link in self._links]
        responses[rows & self.rows] = found[0][1] * (treated - treated.mean())
        agree = len({np.sign(z) for z, _ in found}) == 1
        return min((z for z, _ in found), key=abs) * agree, responses


def _score_test(design: Floats, term: Floats, values: Floats, link: Link) -> tuple[float, Floats]:
    """Rao's z for adding a term, with the larger of the pooled and the sandwich variance."""
    expected = expected_from(coefficients(design, values, link, 1e-3) @ design, link)
    weights, left = slopes_at(expected, link), values - expected
    curvature = (design * weights) @ design.T + 1e-6 * np.eye(len(design))
    new = term - np.linalg.solve(curvature, design @ (weights * term)) @ design
    score, information = float(new @ left), float(np.square(new) @ weights)
    if information < 1e-4:
        return 0.0, left
    pooled = information * float(left @ left) / float(weights.sum())
    sandwich = float(np.square(new * (left - score / information * new * weights)).sum())
    variance = max(pooled, sandwich) * len(values) / max(1, len(values) - len(design) - 1)
    return (score / sqrt(variance) if variance > 1e-18 else 0.0), left


def _terms(table: Table, names: Sequence[str], rows: Mask) -> Floats:
    """[term, row] of an additive model; with many columns, fewer terms for each."""
    if not (size := int(np.count_nonzero(rows))):
        return np.empty((0, 0))
    each = _MOST_TERMS // max(1, len(names))
    terms = [t for name in names for t in _terms_of(table.column(name).take(rows), each)]
    design = np.array(terms[: 2 * _MOST_TERMS]).reshape(-1, size)
    centred: Floats = design - design.mean(axis=1, keepdims=True)
    return centred


def _terms_of(column: Column, most: int) -> Iterator[Floats]:
    if column.missing:
        yield column.known.astype(np.float64)
    if not is_measured(column):
        for code in np.argsort(-column.label_counts, kind="stable")[:_MOST_DUMMIES]:
            yield (column.values == code) * 1.0
        return
    ranks, amounts = np.full(len(column.values), 0.5), np.zeros(len(column.values))
    ranks[column.known] = midranks(column.values[column.known])
    amounts[column.known] = scaled(column.values[column.known])
    yield amounts / (2 * amounts.std() or 1)
    for knot in np.linspace(0, 1, int(np.clip(most - 1, 0, 6)), endpoint=False):
        yield 2 * np.maximum(ranks - knot, 0)


def _cross_fitted(terms: Floats, values: Floats) -> Floats:
    """Ridge regression, with the penalty that does best on the rows left out."""
    mean = float(values.mean()) if len(values) else 0.0
    folds = np.random.default_rng(0).permutation(len(values)) % _FOLDS
    products, moments = terms @ terms.T, terms @ (values - mean)
    fits = np.zeros((len(_RIDGES) + 1, len(values)))
    for fold in range(_FOLDS):
        held = terms[:, folds == fold]
        spreads, directions = np.linalg.eigh(products - held @ held.T)
        pulls = directions.T @ (moments - held @ (values[folds == fold] - mean))
        for fit, ridge in zip(fits, _RIDGES, strict=False):
            fit[folds == fold] = (directions @ (pulls / (spreads + ridge))) @ held
    best: Floats = fits[np.square(values - mean - fits).sum(axis=1).argmin()]
    return mean + best
