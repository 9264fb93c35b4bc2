"""Correlations, differences and their two-sided p values, which treat questions as independent."""

import math
from dataclasses import replace

import numpy as np

from mrckit.methods.bootstrap import Clusters, Floats
from mrckit.methods.intervals import Estimate, Values, Z, bootstrap_mean, wilson, wilson_bounds


def pearson(x: Values, y: Values) -> Estimate:
    """Pearson's r with Fisher's z interval, over the pairs that have both values."""
    return _correlation(*_complete_pairs(x, y))


def spearman(x: Values, y: Values) -> Estimate:
    """Spearman's rank correlation with Fisher's z interval. Tied values share their mean rank."""
    first, second = _complete_pairs(x, y)
    return _correlation(_ranks(first), _ranks(second))


def holm(ps: Values) -> list[float | None]:
    """Holm-adjusted p values in the same order. None is a test that was not made, and is not counted."""
    made = sorted((p, position) for position, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, position) in enumerate(made):
        highest = max(highest, min(1.0, p * (len(made) - rank)))
        adjusted[position] = highest
    return adjusted


def share_difference(successes_a: float, n_a: int, successes_b: float, n_b: int) -> Estimate:
    """Share A minus share B in separate groups, with Newcombe's interval and Fisher's exact p.

    Fractional counts enter the difference and its interval as they are. The exact test needs whole ones, so
    they are rounded towards each other, which errs on the side of finding no difference.
    """
    a, b = wilson(successes_a, n_a).value, wilson(successes_b, n_b).value
    if a is None or b is None:
        return Estimate(n=n_a + n_b, note="One of the two groups has no questions.")
    (a_low, a_high), (b_low, b_high) = wilson_bounds(a, n_a), wilson_bounds(b, n_b)
    low = a - b - math.hypot(a - a_low, b_high - b)
    high = a - b + math.hypot(a_high - a, b - b_low)
    smaller, larger = sorted([(successes_a, n_a), (successes_b, n_b)], key=lambda group: group[0] / group[1])
    p = _fisher_exact(math.ceil(round(smaller[0], 6)), smaller[1], math.floor(round(larger[0], 6)), larger[1])
    return Estimate(a - b, low, high, n_a + n_b, p=p)


def paired_difference(a: Values, b: Values, clusters: Clusters, *, seed: int = 0) -> Estimate:
    """The mean of A minus B over the questions that have both scores, with a bootstrap interval.

    p is from McNemar's exact test when every score is 0 or 1, and otherwise from the paired t test.
    """
    estimate = bootstrap_mean(np.subtract(*np.array([a, b], dtype=float)).tolist(), clusters, seed=seed)
    if estimate.value is None:
        return estimate
    if (p := paired_p(*_complete_pairs(a, b))) is None:
        return estimate.with_note("There is no p, because the difference is the same on every question.")
    return replace(estimate, p=p)


def paired_p(first: Floats, second: Floats) -> float | None:
    """The p of `paired_difference`, or None when the difference is the same throughout, but not zero."""
    differences = first - second
    if not differences.any():
        return 1.0
    if np.isin([first, second], (0, 1)).all():
        return _mcnemar_exact(differences)
    if _is_constant(differences):
        return None
    t = differences.mean() / differences.std(ddof=1) * math.sqrt(len(differences))
    return _two_sided_t(t, len(differences) - 1)


def _complete_pairs(x: Values, y: Values) -> Floats:
    pairs = np.array([x, y], dtype=float)
    return pairs[:, ~np.isnan(pairs).any(axis=0)]


def _is_constant(values: Floats) -> bool:
    # Means over raters can differ in their last digit, which must not pass for variation.
    return bool(np.ptp(values) <= 1e-12 * np.abs(values).max())


def _ranks(values: Floats) -> Floats:
    _, positions, counts = np.unique(values.round(12), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[positions]


def _correlation(x: Floats, y: Floats) -> Estimate:
    n = len(x)
    if n < 3:
        return Estimate(n=n, note="A correlation needs three or more questions.")
    if _is_constant(x) or _is_constant(y):
        return Estimate(n=n, note="One of the two measures is the same for every question.")
    r = float(np.corrcoef(x, y)[0, 1])
    perfect = abs(r) == 1
    p = 0.0 if perfect else _two_sided_t(r * math.sqrt((n - 2) / (1 - r**2)), n - 2)
    if n == 3:
        return Estimate(r, -1.0, 1.0, n, p=p)
    if perfect:
        return Estimate(r, r, r, n, p=p)
    z, margin = math.atanh(r), Z / math.sqrt(n - 3)
    return Estimate(r, math.tanh(z - margin), math.tanh(z + margin), n, p=p)


def _two_sided_t(t: float, freedom: int) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(t)))


def _mcnemar_exact(differences: Floats) -> float:
    from scipy.special import bdtr

    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return min(1.0, float(2 * bdtr(min(wins, losses), wins + losses, 0.5)))


def _fisher_exact(successes_a: int, n_a: int, successes_b: int, n_b: int) -> float:
    """The chance of a table with these margins that is no likelier than this one.

    scipy.stats has this test, but takes about a second to import.
    """
    from scipy.special import gammaln

    total = successes_a + successes_b
    in_a = np.arange(max(0, total - n_b), min(total, n_a) + 1)
    cells = np.array([in_a, n_a - in_a, total - in_a, n_b - total + in_a])
    log_odds = -gammaln(cells + 1).sum(axis=0)
    odds = np.exp(log_odds - log_odds.max())
    as_rare = odds <= odds[successes_a - in_a[0]] * (1 + 1e-7)
    return float(odds[as_rare].sum() / odds.sum())
