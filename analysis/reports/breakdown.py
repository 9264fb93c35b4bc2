"""A run's scores by how hard the passage is to read, and on each subset of its dataset."""

import numpy as np

from analysis.reports import ranges
from analysis.reports.readings import not_english, passage_readings
from analysis.reports.rows import ALL, Report, Row
from analysis.reports.scope import Scope, unused_name
from analysis.reports.scores import positions, score_rows
from analysis.runs.notes import own_split_note, run_notes
from analysis.runs.outcomes import Outcome, OutcomeTable
from annotate.corpus.models import Subset
from mrckit.methods.bootstrap import Floats


def breakdown_report(scope: Scope) -> Report:
    run = scope.need_run()
    report = Report("breakdown", [*readability_rows(scope), *subset_rows(scope)], run_notes(run, scope.table))
    if not run.dataset.is_english:
        report.notes.append(not_english(run.dataset))
    report.notes += own_split_note(run, scope.subset)
    return report


def readability_rows(scope: Scope) -> list[Row]:
    if not scope.need_run().dataset.is_english:
        return []
    values = passage_values(scope, scope.measure)
    return [
        row
        for part in ranges.quarters(scope.measure, values)
        for row in score_rows(ALL, part.key, scope.table.take(part.holds(values)))
    ]


def passage_values(scope: Scope, measure: str) -> Floats:
    """The measure of each outcome's passage. An outcome's cluster is its passage, when it has one."""
    run = scope.need_run()
    questions = scope.questions if run.selection or scope.subset else None
    readings = passage_readings(run.dataset, questions, measures=[measure])
    return np.append(readings.values[measure], np.nan)[positions(scope.table.clusters, readings.ids)]


def subset_rows(scope: Scope) -> list[Row]:
    return [
        row
        for group, subset in subsets(scope).items()
        for row in score_rows(group, ALL, _of_subset(scope, subset))
    ]


def subsets(scope: Scope) -> dict[str, Subset]:
    """The dataset's subsets, by the names of their groups."""
    return {unused_name(one.name, "subset", {ALL}): one for one in scope.need_run().dataset.subsets.all()}


def in_subset(scope: Scope, subset: Subset) -> list[Outcome]:
    return list(_of_subset(scope, subset))


def _of_subset(scope: Scope, subset: Subset) -> OutcomeTable:
    return scope.table.among(subset.questions.values_list("pk", flat=True))
