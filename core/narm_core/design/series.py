"""Rows in order of time. Unrelated series agree by luck in their slow movements."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.compiling.kernel import kernel
from narm_core.design.scores import Cause, Route, Scores

_STRETCHES = 16
_SLOW = 0.03
"""Of a term's variance: the most that may lie between stretches, for them to be cut finer."""
_LONGEST_TRANSFORM = 2**10
_LOW_PASS = (
    *(0.230377813309, 0.714846570553, 0.630880767930, -0.027983769417),
    *(-0.187034811719, 0.030841381836, 0.032883011667, -0.010597401785),
)
"""Daubechies' filter of eight taps."""
_FEWEST_POINTS = 12
_NEWEST = 0.2
"""The weight of the last point in the mean of the past."""
_SHARE_OF_A_ROUTE = 0.5


class Series:
    """`order` has the rows unit by unit and in order of time, as do `units` and `times`."""

    def __init__(self, order: Ints, units: Ints, times: Floats, cause: Cause) -> None:
        self._order, self._units, self._cause = order, units, cause
        is_new = (units[1:] != units[:-1]) | (times[1:] != times[:-1])
        self._points = np.append(0, np.cumsum(is_new))

    def routes(self, scores: Scores, *, is_time: bool, is_fixed: bool) -> Iterator[Route]:
        """A link may pass as a whole, or by what is new in both series at each point.

        A link with time itself must be steady. A term that `is_fixed` in advance, as a season is,
        cannot have drifted into line, and is judged by what it leaves.
        """
        used = np.flatnonzero(scores.rows.take(self._order))
        rows = self._order.take(used)
        contrast, gradient = scores.contrast.take(rows), scores.gradient.take(rows)
        claimed = max(scores.statistic, scores.chi_squared)
        whole = _bartlett(contrast, scores.residuals[rows] if is_fixed else gradient)
        few = claimed / _spread_out(contrast * gradient, _stretches(contrast))
        # Where a fixed term leaves only noise, its few stretches are no shared spell.
        whole = max(whole, min(few, whole**2) if is_fixed else few)
        yield Route(whole, _SHARE_OF_A_ROUTE, self._cause)
        if is_time:
            statistic = _steadiness(contrast, gradient)
        else:
            points = np.append(0, np.cumsum(np.diff(self._points[used]) > 0))
            statistic = _innovations(
                [contrast, gradient, *(s[rows] for s in scores.held)], points, self._units[used]
            )
        if statistic > 0:
            yield Route(max(1.0, claimed / statistic), _SHARE_OF_A_ROUTE, self._cause)

    def design_effect(self, scores: Scores) -> float:
        rows = self._order if scores.rows.all() else self._order[scores.rows.take(self._order)]
        return _bartlett(scores.contrast.take(rows), scores.residuals.take(rows))


def _bartlett(one: Floats, other: Floats) -> float:
    """Bartlett's factor on the variance of two series' product, from their cosine spectra.

    The second's is averaged over octaves, but not among the slowest, where it falls steeply.
    """
    if len(one) < 3:
        return 1.0
    (power, widths), (spectrum, _) = _octaves(one), _octaves(other)
    return max(1.0, float(power @ (spectrum / widths) / (power.sum() * spectrum.sum() or 1.0)))


def _octaves(series: Floats) -> tuple[Floats, Floats]:
    """The sum of squares in each band of frequencies, and each band's share of all frequencies.

    The fastest octaves of a long series are split off by a wavelet, in linear time.
    """
    edge = len(_LOW_PASS) - 1
    padded = np.empty(len(series) + 2 * edge)
    padded[:edge] = padded[-edge:] = 0
    centred = np.subtract(series, series.mean(), out=padded[edge:-edge])
    if len(series) > _LONGEST_TRANSFORM:
        halve(padded, smoothed := np.empty((len(series) + edge + 1) // 2))
        slower, widths = _octaves(smoothed)
        fastest = max(0.0, centred @ centred - slower.sum())
        return np.append(slower, fastest), np.append(widths, 1.0) / 2
    power = _periodogram(centred)
    starts = np.append([0, 1, 2], 2 ** np.arange(2, len(power).bit_length()) - 1)[: len(power)]
    squares = np.add.reduceat(power, starts) * (centred @ centred / (power.sum() or 1.0))
    return squares, np.diff(starts, append=len(power)) / len(power)


def _stretches(contrast: Floats) -> int:
    """As many as still each hold both the term's highs and its lows, as days do of the hours."""
    stretches, most = _STRETCHES, _SLOW * len(contrast) * (contrast @ contrast)
    while 2 * stretches < len(contrast):
        sums = _by_stretch(contrast, 2 * stretches)
        if (sums @ sums) * 2 * stretches > most:
            break
        stretches *= 2
    return stretches


def _spread_out(products: Floats, stretches: int) -> float:
    """The most that a chi-squared can be, given how few stretches of time hold its evidence.

    One jump or spell that two series happen to share is no link, however large.
    """
    sums = _by_stretch(products, stretches)
    return max(2 * float(sums.sum()) ** 2 / (float(sums @ sums) or 1.0), 1e-9)


def _by_stretch(series: Floats, stretches: int) -> Floats:
    """The sums of so many equal stretches."""
    stretches = min(stretches, len(series))
    return np.add.reduceat(series, -(np.arange(stretches) * -len(series) // stretches))


def _periodogram(centred: Floats) -> Floats:
    """Of its discrete cosine transform. Mirroring spares a trend the jump back."""
    waves = np.fft.rfft(np.append(centred, centred[::-1]))[1:-1]
    power: Floats = np.square(waves.real) + np.square(waves.imag)
    return power


def _steadiness(one: Floats, other: Floats) -> float:
    """The chi-squared of a sign test on the changes from one stretch of time to the next."""
    starts = np.unique(np.linspace(0, len(one), _STRETCHES, endpoint=False).astype(np.int64))
    sizes = np.diff(starts, append=len(one))
    products = np.prod([np.diff(np.add.reduceat(s, starts) / sizes) for s in (one, other)], axis=0)
    return float(max(products.sum(), 0.0) ** 2 / (products @ products or 1.0))


def _innovations(series: list[Floats], points: Ints, units: Ints) -> float:
    """The F of the first series in a regression of the second, beside the past of both, any further
    series with their past, and a line in time.

    It is the smallest of the classical F with Bartlett's factor, HC3's,
    and that from sums over stretches of time.
    """
    sizes = np.bincount(points)
    opens = np.append(True, np.diff(units[np.cumsum(sizes) - 1]) != 0)
    spells = np.cumsum(opens)[points] - 1
    age = np.arange(len(sizes)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
    if np.count_nonzero(age) < _FEWEST_POINTS + 4 * (len(series) - 2):
        return 0.0
    centred = np.array([s - (np.bincount(spells, s) / np.bincount(spells))[spells] for s in series])
    past = np.ones((3 * len(series) + 2, len(sizes)))
    for number, values in enumerate(centred):
        fill_past(np.bincount(points, values) / sizes, opens, past[3 * number : 3 * number + 3])
    past[-1] = age / len(sizes)
    kept = age[points] > 0
    pair, points = centred[:2, kept], points[kept]
    terms = np.vstack([past[:, points], centred[2:, kept]])
    terms /= np.sqrt(np.square(terms).sum(axis=1, keepdims=True)).clip(1e-300)
    solved = np.linalg.pinv(terms @ terms.T, 1e-10, hermitian=True) @ terms
    new, news = pair - (pair @ terms.T) @ solved
    spread, score = float(new @ new), float(new @ news)
    if score <= 0 or spread < 1e-6 * float(pair[0] @ pair[0]):
        return 0.0
    left = news - new * score / spread
    leverage = np.einsum("kn,kn->n", terms, solved) + np.square(new) / spread
    stretches = max(_STRETCHES, isqrt(len(sizes)))
    sums = np.bincount(points * stretches // len(sizes), new * left)
    freedom = len(left) - len(terms) - 1
    variances = (
        spread * float(left @ left) / freedom * _bartlett(new, left),
        float(np.square(new * left / (1 - leverage).clip(0.05)).sum()),
        float(sums @ sums) * stretches / (stretches - 1),
        score**2 / _spread_out(new * news, stretches),
    )
    # From Student's t to a normal deviate, after Wallace (1959).
    return float((freedom - 0.5) * np.log1p(score**2 / (max(variances) or 1e-300) / freedom))


@kernel
def halve(series: Floats, smoothed: Floats) -> None:
    """Every other point of the series' convolution with `_LOW_PASS`, where they overlap whole."""
    for point in range(len(smoothed)):
        total = 0.0
        for tap in range(len(_LOW_PASS)):
            total += _LOW_PASS[tap] * series[np.uint64(2 * point + len(_LOW_PASS) - 1 - tap)]
        smoothed[point] = total


@kernel
def fill_past(series: Floats, opens: Mask, past: Floats) -> None:
    """For each point: the last value, the one before, and a weighted mean of all earlier ones."""
    last = before = mean = 0.0
    for point in range(len(series)):
        if opens[point]:
            last = before = mean = series[point]
        past[0, point], past[1, point], past[2, point] = last, before, mean
        last, before = series[point], last
        mean += _NEWEST * (last - mean)
