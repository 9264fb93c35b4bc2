"""Shares and means with their 95% intervals."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mrckit.methods.bootstrap import Clusters, Floats, divide, percentile_bounds, resample, select

Values = Sequence[float | None] | Floats

Z = 1.959963984540054
NO_QUESTIONS = "There are no questions to measure."


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure from `n` questions with its 95% interval. Where a part is None, `note` says why."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    note: str | None = None
    p: float | None = None

    def with_note(self, note: str | None) -> Self:
        """A copy whose note ends with this one."""
        return replace(self, note=" ".join(filter(None, (self.note, note))) or None)


def wilson(successes: float, n: int) -> Estimate:
    """A share with Wilson's interval. `successes` may be fractional, as when raters split a vote."""
    if not -1e-6 <= successes <= n + 1e-6:
        raise ValueError(f"{successes} successes are impossible in {n} trials.")
    if n == 0:
        return Estimate(note=NO_QUESTIONS)
    share = min(max(float(successes) / n, 0.0), 1.0)
    return Estimate(share, *wilson_bounds(share, n), n=n)


def interval_width(n: int) -> float:
    """How far either side of a share its interval reaches at most, with `n` questions."""
    return Z / (2 * math.sqrt(n + Z**2))


def bootstrap_mean(values: Values, clusters: Clusters, *, seed: int = 0) -> Estimate:
    """The mean of the values that are not None. `clusters` names each one's passage."""
    return bootstrap_ratio(values, np.ones(len(values)), clusters, seed=seed)


def chance_mean(rates: Sequence[float], clusters: Clusters) -> Estimate:
    """The mean rate of a blind guess. Where every question has the same, there is nothing to be unsure of."""
    if len(set(rates)) == 1:
        return Estimate(rates[0], rates[0], rates[0], len(rates))
    return bootstrap_mean(rates, clusters)


def bootstrap_ratio(
    numerators: Values,
    denominators: Values,
    clusters: Clusters,
    *,
    seed: int = 0,
) -> Estimate:
    """The ratio of two sums, over the questions that have both values."""
    pairs = np.array([numerators, denominators], dtype=float).T
    known = ~np.isnan(pairs).any(axis=1)
    if not known.any():
        return Estimate(note=NO_QUESTIONS)
    resampled = resample(pairs[known], select(clusters, known), seed)
    ratios = divide(*resampled.sums.T)
    return bootstrap_estimate(
        ratios, resampled.blocks, int(known.sum()), undefined="The denominator is zero."
    )


def bootstrap_estimate(values: Floats, blocks: int, n: int, *, undefined: str) -> Estimate:
    """Sum up a statistic computed on each row of `Resampled.sums`. NaN marks where it is `undefined`."""
    value = float(values[0])
    if math.isnan(value):
        return Estimate(n=n, note=undefined)
    if blocks < 2:
        return Estimate(value, n=n, note="An interval needs questions from two or more passages.")
    low, high = percentile_bounds(values[~np.isnan(values)], blocks)
    if math.isclose(low, high, abs_tol=1e-12):
        return Estimate(value, value, value, n, "The sample does not vary, so the interval is too narrow.")
    return Estimate(value, min(low, value), max(high, value), n)


def stratified_mean(
    values: Sequence[float | None],
    strata: Sequence[Hashable],
    sizes: Mapping[Any, int],
    *,
    share: bool,
    parts: Sequence[float] | None = None,
) -> Estimate:
    """Estimate a population's mean from a stratified sample. `sizes` counts each stratum's questions.

    Pass None for a sampled question that the figure does not cover, such as an invalid one in a share of the
    valid: it then lessens its stratum's weight, as it should. With `share`, values lie between 0 and 1.
    `parts` says how much of each question the figure covers, as when only some raters found it valid.
    """
    members: dict[Hashable, list[tuple[float, float]]] = {
        stratum: [] for stratum, size in sizes.items() if size
    }
    for value, stratum, part in zip(values, strata, parts or [1.0] * len(values), strict=True):
        if stratum not in members:
            raise ValueError(f"The stratum {stratum!r} has sampled questions but no size.")
        members[stratum].append((0.0, 0.0) if value is None else (value, part))
    n = sum(value is not None for value in values)
    if n == 0:
        return Estimate(note=NO_QUESTIONS)
    if unsampled := [str(stratum) for stratum, sample in members.items() if not sample]:
        return Estimate(n=n, note=f"Nothing can be said of the whole without {', '.join(unsampled)}.")

    samples = [np.array(sample, dtype=float) for sample in members.values()]
    covered = np.array([sample[:, 1].sum() for sample in samples])
    weights = np.array([sizes[stratum] / len(sample) for stratum, sample in members.items()])
    weights /= weights @ covered
    mean = float(weights @ [sample[:, 0] @ sample[:, 1] for sample in samples])
    residuals = [
        weight * sample[:, 1] * (sample[:, 0] - mean) for weight, sample in zip(weights, samples, strict=True)
    ]
    variances = np.array([len(part) * part.var(ddof=1) if len(part) > 1 else 0.0 for part in residuals])

    if share:
        mean = min(mean, 1.0)
        # Kish's size ignores the values, so it holds when a heavy stratum happens to show no variation.
        effective_n = 1 / float(weights**2 @ covered)
        if variances.sum() > 1e-20:
            effective_n = min(effective_n, mean * (1 - mean) / float(variances.sum()))
        return Estimate(mean, *wilson_bounds(mean, effective_n), n=n)
    freedoms = np.array([len(sample) - 1 for sample in samples])
    if not freedoms.all():
        return Estimate(mean, n=n, note="An interval needs two or more questions from every stratum.")
    margin = _satterthwaite_margin(variances, freedoms)
    return Estimate(mean, mean - margin, mean + margin, n)


def coverage_warning(n: int, share: float) -> str | None:
    """A warning for agreement intervals over `n` questions, on a label of this prevalence.

    The limits are those of the smallest setting of benchmarks/coverage.py in which every interval held the
    true value 90% of the time. Wilson's interval for a share did so in every setting, and needs no warning.
    """
    if n < 100:
        cause = "under 100 questions"
    elif round(n * min(share, 1 - share), 6) < 20:
        cause = "under 20 cases of the rarer label"
    else:
        return None
    return f"With {cause}, an agreement interval may hold the true value less than 90% of the time."


def wilson_bounds(share: float, n: float) -> tuple[float, float]:
    """The ends of Wilson's interval. `n` may be an effective size, and so fractional."""
    centre = (n * share + Z**2 / 2) / (n + Z**2)
    margin = Z * math.sqrt(n * share * (1 - share) + Z**2 / 4) / (n + Z**2)
    return (0.0 if share == 0 else centre - margin), (1.0 if share == 1 else centre + margin)


def _satterthwaite_margin(variances: Floats, freedoms: Floats) -> float:
    from scipy.special import stdtrit

    variance = variances.sum()
    if variance == 0:
        return 0.0
    return float(stdtrit(variance**2 / (variances**2 / freedoms).sum(), 0.975) * math.sqrt(variance))
