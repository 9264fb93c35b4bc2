"""The questions behind a row of the ablation report."""

from collections.abc import Iterator
from dataclasses import replace

from analysis.ablations.effects import effects_of
from analysis.ablations.survival import seeds_by_method
from analysis.models import ORIGINAL, SCORES
from analysis.reports.ablation import chances_of
from analysis.reports.ablation_labels import tallies
from analysis.reports.scope import Scope
from mrckit.methods.scoring import is_solved

OF_LABELS = ("survives_with_skill", "survives_without_skill", "answerable", "solved")

# A question's id, its weight, and its own value if it has one.
Found = Iterator[tuple[int, float, float | None]]


def ablation_questions(scope: Scope, group: str, key: str, measure: str) -> Found:
    """Raises KeyError for a row that the report does not have."""
    if measure in OF_LABELS:
        study = {study.name: study for study in scope.studies}[group]
        tally = tallies(replace(scope, studies=[study]), seeds_by_method(scope.need_run()))[key, measure]
        return ((pk, hit, None) for pk, hit in tally.hits.items())
    find = _of_originals if key == ORIGINAL else _of_effects
    return find(scope.without_studies(), group, key, measure)


def _of_originals(scope: Scope, group: str, key: str, measure: str) -> Found:
    outcomes = scope.groups(scope.outcomes)[group]
    if measure in SCORES:
        return ((one.question_id, 1, one.scores[measure]) for one in outcomes if measure in one.scores)
    if measure not in ("chance", "relative_chance"):
        raise KeyError(measure)
    chances = chances_of(scope.need_run())
    return (
        (one.question_id, 1, chances[one.question_id] if measure == "chance" else None) for one in outcomes
    )


def _of_effects(scope: Scope, group: str, key: str, measure: str) -> Found:
    run, before = scope.need_run(), {one.question_id: one for one in scope.outcomes}
    effects = effects_of(run, key, seeds_by_method(run)[key].finished, before)
    effects = scope.groups(scope.within_subset(effects))[group]
    if measure in SCORES:
        return ((one.question_id, 1, one.mean(measure)) for one in effects if measure in one.after[0].scores)
    if measure == "still_solved":
        solved = (one for one in effects if one.before and is_solved(one.before.scores))
        return ((one.question_id, one.share_solved, None) for one in solved)
    if measure not in ("relative", "relative_sd", "relative_min", "relative_max"):
        raise KeyError(measure)
    return ((one.question_id, 1, None) for one in effects if one.before)
