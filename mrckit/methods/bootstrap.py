"""The seeded bootstrap over passages.

Every statistic that we resample is a function of a few sums over questions. So the passages are summed
once, and all the resamples are one product with a matrix of how often each passage was drawn.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Clusters = Sequence[Hashable] | Integers | None

RESAMPLES = 2000
MAX_BLOCKS = 1000


@dataclass(frozen=True, slots=True)
class Resampled:
    """Column sums: row 0 of `sums` is the sample's own, and each later row is one resample's."""

    sums: Floats
    blocks: int


def resample(columns: Floats, clusters: Clusters, seed: int) -> Resampled:
    """Resample the rows of `columns` by cluster. A row whose cluster is None is a cluster of its own."""
    blocks = columns if clusters is None else _sum_by(_cluster_numbers(clusters), columns)
    # Sorted by content, so that the interval depends on neither the questions' order nor the passages' ids.
    blocks = blocks[np.lexsort(blocks.round(9).T)]
    if len(blocks) > MAX_BLOCKS:
        # Random groups of independent passages are independent too, and bound the time and the memory.
        blocks = _sum_by(np.random.default_rng(seed).permutation(len(blocks)) % MAX_BLOCKS, blocks)
    resampled = blocks.T @ _draws(len(blocks), seed).T  # The wide way round is nearly twice as fast.
    return Resampled(np.vstack([columns.sum(axis=0), resampled.T]), len(blocks))


def percentile_bounds(replicates: Floats, blocks: int) -> tuple[float, float]:
    """The 95% expanded percentile interval: the plain one is too narrow when there are few passages."""
    from scipy.special import ndtr, stdtrit

    tail = ndtr(math.sqrt(blocks / (blocks - 1)) * stdtrit(blocks - 1, 0.025))
    low, high = np.quantile(replicates, [tail, 1 - tail])
    return float(low), float(high)


def select(clusters: Clusters, keep: NDArray[np.bool_]) -> Clusters:
    """The clusters of the rows that are kept."""
    if clusters is None:
        return None
    if len(clusters) != len(keep):
        raise ValueError(f"There are {len(keep)} questions, but clusters for {len(clusters)}.")
    if isinstance(clusters, np.ndarray):
        return clusters[keep]
    return list(compress(clusters, keep.tolist()))


def divide(numerators: Floats, denominators: Floats) -> Floats:
    """The quotients, with NaN wherever the denominator is zero but for rounding."""
    return numerators / np.where(np.abs(denominators) < 1e-12, np.nan, denominators)


def _cluster_numbers(clusters: Sequence[Hashable] | Integers) -> Integers:
    if isinstance(clusters, np.ndarray) and clusters.dtype.kind == "i":
        return np.unique(clusters, return_inverse=True)[1]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(object() if key is None else key, len(numbers)) for key in clusters])


def _sum_by(groups: Integers, columns: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, weights=column) for column in columns.T])


@lru_cache(maxsize=2)
def _draws(blocks: int, seed: int) -> Floats:
    """How often each resample drew each block. The figures of one table mostly share this matrix."""
    return _compact_draws(blocks, seed).astype(float)


@lru_cache(maxsize=32)
def _compact_draws(blocks: int, seed: int) -> NDArray[np.uint8]:
    """Rare skills each have their own number of passages, and drawing takes longer than the product."""
    drawn = np.random.default_rng(seed).integers(blocks, size=(RESAMPLES, blocks))
    drawn += np.arange(RESAMPLES)[:, None] * blocks
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.uint8)
