"""Read the answer out of what a model wrote."""

import re
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from mrckit.methods.scoring import is_refusal
from mrckit.methods.text_overlap import normalize
from mrckit.readers.prompts import option_labels
from mrckit.readers.protocol import Example
from mrckit.records import Reply, Span, Style

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_LEAD_IN = re.compile(
    r"\A(?:(?:so|therefore|thus|hence),? )?"
    r"(?:the )?(?:correct |right |final |best )?(?:answer|option|choice)s?"
    r"(?: (?:is|are)\b:?|:)\s*",
    re.IGNORECASE,
)
_LABEL_SEPARATOR = re.compile(r"(?:[\s,;&/().\[\]]|\band\b|\boptions?\b)+", re.IGNORECASE)
_LEADING_LABEL = re.compile(r"\(?(\w+)(?:[).:]| [-–—])\s")
_BULLET = re.compile(r"\A[-•*]\s+")
_QUOTES = "\"'“”‘’` "
_KEPT_OF_UNPARSED = 500


class _Form(Enum):
    LABELS = auto()
    QUOTATION = auto()  # An option's own text, with or without its label.
    REMARK = auto()  # A label and other words, which may as well reject the option as choose it.
    CONTRADICTION = auto()  # One option's label and another's text.


class _Naming(NamedTuple):
    options: set[int]
    form: _Form


def parse_text(example: Example, written: str) -> Reply:
    """A span, free or cloze answer. Writing nothing is a failure to answer, not an abstention."""
    lines = _answer_lines(written)
    if not lines:
        return Reply(unparsed=True)
    text = lines[0]
    if is_refusal(text):
        return Reply()
    span = locate(text, example.passage) if example.style == Style.SPAN else None
    return Reply(text=example.passage[slice(*span)] if span else text, span=span)


def locate(text: str, passage: str) -> Span | None:
    """Where the passage first has these words, whatever their case, spacing and enclosing quotes."""
    words = text.strip(_QUOTES).rstrip(".").strip(_QUOTES).split()
    if not words:
        return None
    # Only Latin letters and digits make a boundary: Chinese, for one, has none between its words.
    pattern = r"(?<![A-Za-z0-9])" + r"\s+".join(map(re.escape, words)) + r"(?![A-Za-z0-9])"
    found = re.search(pattern, passage) or re.search(pattern, passage, re.IGNORECASE)
    return found.span() if found else None


def parse_choices(example: Example, written: str) -> Reply:
    """Options named by label or by their text. Anything doubtful is `unparsed`, never guessed."""
    lines = _answer_lines(written)
    choices = _chosen([_naming(example, line) for line in lines])
    if len(choices) == 1 or (choices and example.multiple):
        return Reply(choices=tuple(sorted(choices)))
    if lines and (is_refusal(lines[0]) or normalize(lines[0]) in ("none", "none of above", "none of them")):
        return Reply()
    return Reply(text=written.strip()[:_KEPT_OF_UNPARSED], unparsed=True)


def _chosen(lines: list[_Naming | None]) -> set[int]:
    """The first line must name an option. After bare labels, a line of prose starts their explanation."""
    if not lines or lines[0] is None:
        return set()
    named = list(filter(None, takewhile(bool, lines) if lines[0].form is _Form.LABELS else lines))
    forms, options = {line.form for line in named}, set().union(*(line.options for line in named))
    goes_through_options = _Form.REMARK in forms and any(line.options != options for line in named)
    return set() if _Form.CONTRADICTION in forms or goes_through_options else options


def _answer_lines(written: str) -> list[str]:
    """The lines from the last "Answer:" on, or else all of them, without reasoning or bold type."""
    lines = [line.strip() for line in _THOUGHTS.sub("", written).replace("**", "").splitlines()]
    start = max((number for number, line in enumerate(lines) if _LEAD_IN.match(line)), default=0)
    bare = (_LEAD_IN.sub("", line) for line in lines[start:])
    return [line for line in bare if line]


def _naming(example: Example, line: str) -> _Naming | None:
    positions = {label: position for position, label in enumerate(option_labels(len(example.options)))}
    line = _BULLET.sub("", line)
    leading = _LEADING_LABEL.match(line)
    labelled = {positions[leading[1]]} if leading and leading[1] in positions else set()
    after = _quoted_options(example, line[leading.end() :]) if leading else set()
    if labelled & after:
        return _Naming(labelled, _Form.QUOTATION)
    labels = [label for label in _LABEL_SEPARATOR.split(line.upper()) if label]
    if labels and all(label in positions for label in labels):
        return _Naming({positions[label] for label in labels}, _Form.LABELS)
    quoted = _quoted_options(example, line)
    if not (leading and labelled):
        return _Naming(quoted, _Form.QUOTATION) if len(quoted) == 1 else None
    # An option's own text may start like a label: "A. Lincoln".
    own = {place for place in quoted if example.options[place].upper().startswith(leading[0])}
    if len(own) == 1:
        return _Naming(own, _Form.QUOTATION)
    if after:
        return _Naming(labelled, _Form.CONTRADICTION)
    others = re.findall(r"(?:[,;/]|\band|\bor)\s+\(?(\w+)[).:]\s", line)
    return _Naming(labelled | {positions[label] for label in others if label in positions}, _Form.REMARK)


def _quoted_options(example: Example, text: str) -> set[int]:
    for same in (str.casefold, normalize):
        if found := {
            place for place, option in enumerate(example.options) if same(option) == same(text) != ""
        }:
            return found
    return set()
