"""A count in a sentence or on a badge is out of the questions that it could have counted."""

from analysis.audit.examples import examples_of
from analysis.reports import Scope
from frontend.dashboards import build_dashboard
from tests import builders
from tests.analysis.ablations.conftest import answers


def test_examples_that_are_still_solved_are_out_of_the_solved(run, dataset):
    builders.make_run(dataset, answers("q1", "q2", "q6"), variant="no_question")
    assert [(kind.title, kind.count, kind.base) for kind in examples_of(run)] == [
        ("Still solved without the question", 2, 5),
        ("Answered wrongly", 1, 6),
    ]


def test_a_comparison_of_mixed_styles_says_how_many_its_score_covers(mixed):
    right = {"c1": "A", "c2": "A", "s1": "Ann"}
    run, against = (builders.make_run(mixed, right, name) for name in ("one", "other"))
    finding = build_dashboard("comparison", Scope(run=run, against=against)).finding
    assert finding.startswith("On the 2 of 3 questions in common that are scored by accuracy")


def test_a_studys_only_stratum_is_not_shown_beside_the_whole(dataset):
    rows = [
        {"question_id": key, "annotator": "ann", "validity": "ambiguous", "stratum": "chosen"}
        for key in ("q1", "q2")
    ]
    study = builders.make_labels(dataset, rows, scheme="skills6")
    verdicts = build_dashboard("validity", Scope(dataset, [study])).tables[0]
    assert [column.text for column in verdicts.columns] == ["", study.name]
