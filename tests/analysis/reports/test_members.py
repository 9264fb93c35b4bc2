"""The questions behind a row are those that its figure was computed from."""

from itertools import product

import pytest

from analysis.reports import Scope, build_report
from analysis.reports.members import FINDERS, questions_behind
from mrckit.errors import UserError

MEANS = {"mean", "mean_skills", "mean_sentences", "observed", "exact_match", "f1"}
MEANS |= {"against_f1", "against_exact_match", "f1_difference", "exact_match_difference"}


@pytest.mark.parametrize("kind", [kind for kind in FINDERS if kind != "ablation"])
def test_every_figure_can_be_rebuilt_from_its_questions(kind, labelled, judged, runs):
    study = judged if kind in ("validity", "contrast") else labelled
    scope = Scope(study.dataset, [study], run=runs[0], against=runs[1])
    rows = [row for row in build_report(kind, scope).rows if row.n]
    assert rows
    for row in rows:
        members = questions_behind(kind, scope, group=row.group, key=row.key, measure=row.measure)
        weight = sum(member.weight for member in members)
        if row.measure in ("share", "prevalence"):
            assert weight / row.n == pytest.approx(row.value), row
        elif kind == "contrast":
            assert len(members) <= row.n
        else:
            assert len(members) == row.n, row
        if row.measure in MEANS:
            assert sum(member.weight * member.value for member in members) / weight == pytest.approx(
                row.value
            ), row


def test_a_range_of_passages_lists_their_questions(measured):
    members = questions_behind(
        "distribution", Scope(measured), group="all", key="mls=20..30", measure="share"
    )
    assert [measured.questions.get(pk=member.question_id).key for member in members] == ["q3", "q4"]


def test_a_row_that_does_not_exist_is_refused(labelled, runs):
    scope = Scope(labelled.dataset, [labelled], run=runs[0], against=runs[1])
    for kind, (group, key) in product(FINDERS, [("all", "mls=a..b"), ("nobody", "all")]):
        with pytest.raises(UserError, match="has no row"):
            questions_behind(kind, scope, group=group, key=key, measure="share")
