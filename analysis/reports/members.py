"""The very questions behind a row of a report.

The question filter cannot list them: it goes by final labels, whereas reports weigh every rater's vote.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations, starmap

import numpy as np

from analysis.models import Difficulty
from analysis.reports import (
    agreement,
    breakdown,
    comparison,
    confusion,
    evidence,
    readability,
    readings,
    skills,
)
from analysis.reports.ablation_members import ablation_questions
from analysis.reports.ballots import Ballots, Ratings
from analysis.reports.ranges import Range
from analysis.reports.rows import ALL, POPULATION
from analysis.reports.scope import Scope
from analysis.reports.split import guess_rates
from analysis.reports.weighing import skill_count
from analysis.runs.outcomes import Outcome, among, outcomes_of
from analysis.runs.variants import FIRST_WORDS, SIMILAR_SENTENCE
from mrckit.errors import UserError
from mrckit.methods.bootstrap import Floats, Integers


@dataclass(frozen=True, slots=True)
class Member:
    """`weight` is how much of the question counts. `value` is its own score or measure, if it has one."""

    question_id: int
    weight: float = 1.0
    value: float | None = None


def questions_behind(kind: str, scope: Scope, *, group: str, key: str, measure: str) -> list[Member]:
    """For a share, the questions that it counts. For any other figure, the n that it was computed from."""
    if kind not in FINDERS:
        raise UserError(
            f"The report “{kind}” does not list its questions. Choose from: {', '.join(FINDERS)}."
        )
    try:
        return FINDERS[kind](scope, ALL if group == POPULATION else group, key, measure)
    except KeyError:
        raise UserError(
            f"The report {kind} has no row with the group “{group}”, key “{key}” and measure “{measure}”."
        ) from None


def _ids(ballots: Ballots) -> list[int]:
    return [item.question_id for item in ballots.votes]


def _weighted(ids: Iterable[int], weights: Floats) -> list[Member]:
    members = [Member(pk, weight) for pk, weight in zip(ids, weights.tolist(), strict=True) if weight > 0]
    return sorted(members, key=lambda member: -member.weight)


def _valued(ids: Iterable[int], values: Floats, *, lowest_first: bool = False) -> list[Member]:
    pairs = zip(ids, values.tolist(), np.isnan(values).tolist(), strict=True)
    members = [Member(pk, value=value) for pk, value, unknown in pairs if not unknown]
    return sorted(members, key=lambda member: member.value or 0, reverse=not lowest_first)


def _skills(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    scheme, ballots = scope.need_scheme(), scope.ballots[group]
    if measure == "mean_skills":
        return _valued(_ids(ballots), ballots.weights(skill_count))
    tests = skills.skill_tests(scheme) | skills.count_tests(scope)
    tests |= {"&".join(two): skills.needs(*two) for two in combinations(scheme.skills_by_key, 2)}
    return _weighted(_ids(ballots), ballots.weights(tests[key]))


def _validity(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    scope.need_scheme()
    return _weighted(_ids(scope.ballots[group]), scope.ballots[group].weights(skills.verdict_tests()[key]))


def _contrast(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    find = {"validity_difference": _validity, "skill_difference": _skills}[measure]
    sides = {"|".join(sides): sides for sides in scope.contrasts}[group]
    return [member for side in sides for member in find(scope, side, key, "share")]


def _evidence(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    scope.need_scheme()
    ballots = scope.ballots[group]
    lengths = evidence.lengths(scope, ballots)
    if measure == "mean_sentences":
        return _valued(_ids(ballots), ballots.means(lengths))
    return _weighted(_ids(ballots), evidence.length_weights(ballots, lengths, key))


def _agreement(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    """A question's value is how far its own raters agree, the least first."""
    points, groups = agreement.points_of(scope.need_scheme()), agreement.ratings_by_group(scope)
    ratings = groups.get(group, groups[ALL])
    if measure == "prevalence":
        return _weighted(_ids(ratings), ratings.weights(points[key].choice))
    pairs = ratings.pairs if group in groups else agreement.rater_pairs(scope)[group]
    if key in points:
        choices = ratings.marks(points[key].choice)[pairs]
        agreed = np.where((choices == agreement.SILENT).any(axis=1), np.nan, choices[:, 0] == choices[:, 1])
    else:
        agreed = {"skills": _same_sets, "evidence": agreement.evidence_overlap}[key](scope, ratings, pairs)
    return _valued(_ids(ratings), ratings.pair_means(agreed, pairs), lowest_first=True)


def _same_sets(scope: Scope, ratings: Ratings, pairs: Integers) -> Floats:
    sets = [agreement.skill_set(label) for label in ratings.labels]
    return np.array([sets[one] == sets[other] for one, other in pairs.tolist()], dtype=float)


def _confusion(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    ids = _ids({ALL: agreement.ratings_by_group(scope)[ALL]}[group])
    if key == confusion.DISPUTED:
        distances = confusion.disagreement(scope)
        return _valued(ids, np.where(distances > 0, distances, np.nan))
    return _weighted(ids, confusion.confused(scope, key))


def _readability(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    part = Range.of_key(key if "=" in key else f"{key}=..")
    measured = readings.readings_by_group(scope)[group]
    values = np.where(part.holds(measured.values[part.measure]), measured.values[part.measure], np.nan)
    if scope.studies:
        return _valued(measured.ids, values)
    if other := readings.compared(scope).get(group):
        questions = readings.placed(other.questions.all())
    else:
        questions = scope.groups(readings.placed(scope.questions))[group]
    by_passage = dict(zip(measured.ids, values.tolist(), strict=True))
    own = np.array([by_passage[question.passage_id] for question in questions], dtype=float)
    return _valued([question.question_id for question in questions], own)


def _correlation(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    skills.need_several_skills(scope)
    points = readability.correlated(scope)[group]
    return _valued(points.ids, points.values[key])


def _scored(
    outcomes: Iterable[Outcome], measure: str, weights: dict[int, float] | None = None
) -> list[Member]:
    """The lowest scores first."""
    members = [
        Member(
            one.question_id, 1.0 if weights is None else weights.get(one.question_id, 0), one.scores[measure]
        )
        for one in outcomes
        if measure in one.scores
    ]
    return sorted((member for member in members if member.weight), key=lambda member: member.value or 0)


def _scores(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    outcomes = scope.groups(scope.within_studies(scope.outcomes))[group]
    if key in (ALL, "answerable", "unanswerable"):
        return _scored(
            (one for one in outcomes if key == ALL or one.unanswerable == (key == "unanswerable")), measure
        )
    ballots = scope.ballots[ALL]
    weights = ballots.weights(skills.score_tests(scope)[key]).tolist()
    return _scored(outcomes, measure, dict(zip(_ids(ballots), weights, strict=True)))


def _breakdown(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    if group != ALL:
        return _scored(breakdown.in_subset(scope, breakdown.subsets(scope)[group]), measure)
    part = Range.of_key(key)
    return _scored(scope.table.take(part.holds(breakdown.passage_values(scope, part.measure))), measure)


def _comparison(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    pairs = comparison.paired(scope)
    inside = pairs.groups[group]
    if measure == "share":
        return _weighted(pairs.ids.tolist(), (pairs.solved_by(key) & inside).astype(float))
    own, other = pairs.scores[measure.removeprefix("against_").removesuffix("_difference")]
    values = (
        own - other if measure.endswith("_difference") else other if measure.startswith("against_") else own
    )
    weights = pairs.keys[key] * inside * ~np.isnan(own - other)
    members = map(Member, pairs.ids.tolist(), weights.tolist(), values.tolist())
    return sorted((member for member in members if member.weight), key=lambda member: member.value or 0)


def _split(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    run = scope.need_run()
    split = run.difficulties.exclude(level=Difficulty.Level.NOT_APPLICABLE).order_by("question")
    members = scope.groups(scope.within_studies(scope.within_subset(split)))[group]
    inside = {one.question_id for one in members if one.in_similar_sentence}
    every = {one.question_id for one in members}
    if measure == "share":
        levels = {
            level: {one.question_id for one in members if one.level == level} for level in ("easy", "hard")
        }
        return [Member(pk) for pk in sorted((levels | {"answer_in_similar_sentence": inside})[key])]
    if key == "chance":
        guesses = sorted((rate, pk) for pk, (rate, _) in guess_rates(run).items() if pk in every)
        return [Member(pk, value=rate) for rate, pk in guesses]
    whole = {"k=full": every, "in_similar_sentence": inside, "outside_similar_sentence": every - inside}
    if key in whole:
        return _scored(among(scope.outcomes, whole[key]), measure)
    variants = {f"k={k}": variant for variant, k in FIRST_WORDS.items()} | {
        "similar_sentence_alone": SIMILAR_SENTENCE
    }
    return _scored(among(outcomes_of(run, variants[key]), every), measure)


def _ablation(scope: Scope, group: str, key: str, measure: str) -> list[Member]:
    members = starmap(Member, ablation_questions(scope, group, key, measure))
    return sorted((one for one in members if one.weight), key=lambda one: (one.value or 0, -one.weight))


FINDERS: dict[str, Callable[[Scope, str, str, str], list[Member]]] = {
    "skills": _skills,
    "combinations": _skills,
    "evidence": _evidence,
    "validity": _validity,
    "contrast": _contrast,
    "agreement": _agreement,
    "confusion": _confusion,
    "readability": _readability,
    "distribution": _readability,
    "correlation": _correlation,
    "scores": _scores,
    "breakdown": _breakdown,
    "comparison": _comparison,
    "split": _split,
    "ablation": _ablation,
}
