"""The twelve readability measures of what a scope covers: labelled questions' evidence, or whole passages."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from analysis import evidence
from analysis.reports.evidence import selections
from analysis.reports.rows import ALL
from analysis.reports.scope import Scope, once_per_scope, unused_name
from analysis.reports.weighing import Ballots, Test, always
from annotate.corpus.models import Dataset, Parse, Question
from annotate.corpus.parses import passages_of, require_parses
from jobs.plans import WorkNeeded
from mrckit.methods.bootstrap import Floats
from mrckit.methods.readability import MEASURES

UNMEASURED = (np.nan,) * len(MEASURES)


@dataclass(frozen=True)
class Readings:
    """For each question or passage in `ids`, its value of each measure, or NaN."""

    ids: list[int]
    values: dict[str, Floats]


@dataclass(frozen=True)
class Placed:
    question_id: int
    passage_id: int


def not_english(dataset: Dataset) -> str:
    return f"The readability measures are for English, and {dataset} is in another language."


def evidence_readings(scope: Scope, ballots: Ballots, among: Test = always) -> Readings:
    """Each question's mean over those of its labels that pass `among`. Only `words` is its passage's."""
    known, words = _measured_evidence(scope)
    table = np.array(
        [known.get(selection, UNMEASURED) for selection in selections(scope, ballots)], dtype=float
    )
    columns = dict(zip(MEASURES, table.reshape(-1, len(MEASURES)).T, strict=True))
    columns["words"] = np.array([words.get(item.passage_id or 0) for item in ballots.votes], dtype=float)[
        ballots.question
    ]
    counted = ballots.marks(among) > 0
    means = {key: ballots.means(np.where(counted, column, np.nan)) for key, column in columns.items()}
    return Readings([item.question_id for item in ballots.votes], means)


@once_per_scope
def _measured_evidence(
    scope: Scope,
) -> tuple[dict[evidence.Selection, tuple], dict[int, float | None]]:
    known: dict[evidence.Selection, tuple] = {}
    words: dict[int, float | None] = {}
    wanted: set[evidence.Selection] = set()
    for study, votes in scope.votes_by_study.items():
        if not study.dataset.is_english:
            continue
        words |= evidence.passage_words(study, {item.passage_id for item in votes if item.passage_id})
        selected = {
            (item.passage_id, label.evidence)
            for item in votes
            for label in item.counted
            if item.passage_id and label.evidence and item.question_id not in scope.rewritten
        }
        wanted |= selected
        known |= evidence.measured(study, selected)
    if missing := wanted - known.keys():
        plan = evidence.measure_plan(missing, studies=scope.studies if scope.partial else ())
        # While people keep labelling, some evidence is always new. A page waits only for the bulk of it.
        if not scope.partial or 2 * len(missing) > len(wanted):
            raise WorkNeeded(plan)
        scope.pending.append(plan)
        scope.unmeasured = len(missing)
    return known, words


def passage_readings(
    dataset: Dataset, questions: QuerySet[Question] | None = None, *, measures: Collection[str] = MEASURES
) -> Readings:
    """Of the passages of these questions, by default all of the dataset's."""
    require_parses(dataset, questions)
    parses = Parse.objects.filter(
        pk__in=passages_of(dataset.questions.all() if questions is None else questions)
    )
    rows = list(parses.order_by("pk").values_list("pk", *measures))
    table = np.array(rows, dtype=float).reshape(-1, 1 + len(measures))
    return Readings([row[0] for row in rows], dict(zip(measures, table.T[1:], strict=True)))


@once_per_scope
def readings_by_group(scope: Scope) -> dict[str, Readings]:
    if scope.studies:
        return {group: evidence_readings(scope, ballots) for group, ballots in scope.ballots.items()}
    every = passage_readings(scope.need_dataset(), scope.questions if scope.run or scope.subset else None)
    groups = {ALL: every}
    if scope.run or scope.subset:
        for group, members in scope.groups(placed(scope.questions)).items():
            inside = np.isin(every.ids, [member.passage_id for member in members])
            values = {key: column[inside] for key, column in every.values.items()}
            groups[group] = Readings(np.array(every.ids)[inside].tolist(), values)
    return groups | {group: passage_readings(dataset) for group, dataset in compared(scope).items()}


def compared(scope: Scope) -> dict[str, Dataset]:
    """The other datasets, by the names of their groups."""
    taken = scope.group_names
    return {unused_name(dataset.name, "dataset", taken): dataset for dataset in scope.compare}


def placed(questions: QuerySet[Question]) -> list[Placed]:
    return [
        Placed(*pair) for pair in questions.exclude(passage=None).order_by("pk").values_list("pk", "passage")
    ]
