from dataclasses import replace

import pytest

from mrckit.readers import Example
from mrckit.readers.written import parse_choices, parse_text
from mrckit.records import Reply, Style

SPAN = Example("Who stayed?", "🙂 Bob left. Bo  Lind stayed.", Style.SPAN)
CHOICE = Example("What?", "", Style.CHOICE, ("the cat", "A. Lincoln", "a dog", "none"))


@pytest.mark.parametrize(
    "written",
    ["Bo Lind", '"bo lind."', "\n Answer: Bo Lind\nQuestion: Why?", "<think>Bob?</think>**Bo Lind**"],
)
def test_a_span_answer_is_found_in_the_passage(written):
    assert parse_text(SPAN, written) == Reply(text="Bo  Lind", span=(12, 20))


def test_part_of_a_word_is_not_a_match():
    assert parse_text(SPAN, "Bo").span == (12, 14)
    assert parse_text(SPAN, "Lin") == Reply(text="Lin")


def test_writing_unanswerable_is_abstaining():
    assert parse_text(SPAN, "Unanswerable.") == parse_choices(CHOICE, "unanswerable") == Reply()


@pytest.mark.parametrize("written", ["", " \n", "<think>It ran out of tokens"])
def test_writing_no_answer_is_unparsed(written):
    assert parse_text(SPAN, written).unparsed
    assert parse_choices(CHOICE, written).unparsed


@pytest.mark.parametrize(
    ("written", "choice"),
    [
        ("C", 2),
        ("(c)", 2),
        ("C. a dog", 2),
        ("Option C", 2),
        ("The correct answer is **C**.", 2),
        ("A cat would not bark.\nAnswer: C", 2),
        ("C\nBecause it barks.", 2),
        ("A dog", 2),
        ("A. Lincoln", 1),
        ("a. lincoln.", 1),
        ("A. the cat", 0),
        ("B. A. Lincoln", 1),
        ("C - a dog", 2),
        ("C\nC. It barks.", 2),
        ("C\nWhy:\nA. It would not bark.", 2),
        ("A. It is not said.\nC. It fits.\nThus, the answer is C.", 2),
        ("None", 3),
    ],
)
def test_an_option_is_named_by_label_or_text(written, choice):
    assert parse_choices(CHOICE, written) == Reply(choices=(choice,))


@pytest.mark.parametrize(
    "written",
    [
        "E",
        "A or C",
        "A, C",
        "A horse",
        "A. the cat or C. a dog",
        "I cannot say.",
        "A. dog",
        "C. the cat",
        "A\nC",
        "A) a pet / C) a pup",
        "A. It is not said.\nLook again.\nC. It fits.\nSo I choose C.",
    ],
)
def test_a_doubtful_choice_is_kept_as_unparsed(written):
    assert parse_choices(CHOICE, written) == Reply(text=written, unparsed=True)


@pytest.mark.parametrize("written", ["C, A", "A and C", "A. the cat\nC. a dog", "A. the cat, C. a dog"])
def test_several_options(written):
    assert parse_choices(replace(CHOICE, multiple=True), written).choices == (0, 2)


@pytest.mark.parametrize(
    ("written", "choices"),
    [
        ("A\nC - a dog", (0, 2)),
        ("- A\n- C", (0, 2)),
        ("A\n\nExplanation:\nC. It is not said.", (0,)),
        ("A. the cat\nD. a dog", ()),
        ("A. It is not said.\nC. It fits.", ()),
    ],
)
def test_of_several_options_none_is_dropped_or_added(written, choices):
    reply = parse_choices(replace(CHOICE, multiple=True), written)
    assert (reply.choices, reply.unparsed) == (choices, not choices)


def test_an_options_text_may_be_another_label():
    assert parse_choices(replace(CHOICE, options=("C", "H", "O"), multiple=True), "A. C").choices == (0,)


def test_a_title_is_not_a_label():
    example = replace(CHOICE, options=("Mrs Lee", "Mr. Lee", "Mrs. Lee"))
    assert parse_choices(example, "A. Mrs Lee").choices == (0,)
    assert parse_choices(example, "A. Mr. Lee").unparsed


def test_none_of_several_options():
    assert parse_choices(replace(CHOICE, options=("x", "y"), multiple=True), "None.") == Reply()


def test_more_options_than_letters_are_numbered():
    example = replace(CHOICE, options=tuple(f"town {letter}" for letter in "abcdefghijklmnopqrstuvwxyzäö"))
    assert parse_choices(example, "28").choices == (27,)
