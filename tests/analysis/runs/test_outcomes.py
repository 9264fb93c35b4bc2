import numpy as np

from analysis.reports.scores import positions
from analysis.runs.outcomes import Outcome, OutcomeTable, outcomes_of
from annotate.corpus.models import Question
from tests import builders

MIXED = [
    Outcome(3, 1, {"exact_match": 0.0, "f1": 0.5}, unanswerable=True),
    Outcome(5, -5, {"accuracy": 1.0}, False, truncated=True),
    Outcome(9, 2, {"accuracy": 0.0}, False, missing=True),
    Outcome(11, 2, {"accuracy": 0.0}, False, unparsed=True),
]


def test_a_table_gives_back_its_outcomes():
    table = OutcomeTable.of(MIXED)
    assert list(table) == MIXED
    assert list(table.among({11, 5, 7})) == MIXED[1::2]
    assert (table.measures, table.among([5]).measures) == (["exact_match", "f1", "accuracy"], ["accuracy"])
    assert list(table.among([])) == list(OutcomeTable.of([])) == []


def test_a_question_without_a_passage_is_its_own_cluster_and_one_without_gold_is_left_out(dataset):
    Question.objects.filter(key="q2").update(passage=None)
    Question.objects.filter(key="q3").update(answers=[])
    run = builders.make_run(dataset, {"q2": "it was hungry", "q3": "1820", "q4": "flood water"})
    questions = {question.pk: question for question in dataset.questions.all()}
    found = {questions[one.question_id].key: one for one in outcomes_of(run)}
    assert [(key, one.missing, round(one.scores["f1"], 3)) for key, one in found.items()] == [
        ("q1", True, 0),
        ("q2", False, 1),
        ("q4", False, 0.667),
        ("q5", True, 0),
        ("q6", True, 0),
    ]
    assert found["q2"].cluster == -found["q2"].question_id
    assert found["q4"].cluster == questions[found["q4"].question_id].passage_id


def test_an_absent_id_gets_the_place_after_the_last():
    assert positions(np.array([7, 2, 99, -4, 5, 3]), [5, 7, 2]).tolist() == [1, 2, 3, 3, 0, 3]
    assert positions(np.array([7]), []).tolist() == [0]
