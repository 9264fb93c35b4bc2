"""Read the answer out of what a model wrote."""

import re

from mrckit.methods.scoring import is_refusal
from mrckit.methods.text_overlap import normalize
from mrckit.readers.prompts import option_labels
from mrckit.readers.protocol import Example
from mrckit.records import Reply, Span, Style

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_LEAD_IN = re.compile(
    r"\A(?:so,? |therefore,? )?(?:the )?(?:correct |right |final |best )?(?:answer|option|choice)s?"
    r"(?: (?:is|are)\b:?|:)\s*",
    re.IGNORECASE,
)
_LABEL_SEPARATOR = re.compile(r"(?:[\s,;&/().\[\]]|\band\b|\boptions?\b)+", re.IGNORECASE)
_LEADING_LABEL = re.compile(r"\(?(\w+)[).:]\s")
_QUOTES = "\"'“”‘’` "
_KEPT_OF_UNPARSED = 500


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
    named = [_named_options(example, line) for line in lines]
    if named and named[0] and example.multiple:
        return Reply(choices=tuple(sorted(set().union(*named))))
    if named and len(named[0]) == 1:
        return Reply(choices=tuple(named[0]))
    if lines and (is_refusal(lines[0]) or normalize(lines[0]) in ("none", "none of above", "none of them")):
        return Reply()
    return Reply(text=written.strip()[:_KEPT_OF_UNPARSED], unparsed=True)


def _answer_lines(written: str) -> list[str]:
    """The lines from the last "Answer:" on, or else all of them, without reasoning or bold type."""
    lines = [line.strip() for line in _THOUGHTS.sub("", written).replace("**", "").splitlines()]
    start = max((number for number, line in enumerate(lines) if _LEAD_IN.match(line)), default=0)
    bare = (_LEAD_IN.sub("", line) for line in lines[start:])
    return [line for line in bare if line]


def _named_options(example: Example, line: str) -> set[int]:
    positions = {label: position for position, label in enumerate(option_labels(len(example.options)))}
    labels = [label for label in _LABEL_SEPARATOR.split(line.upper()) if label]
    if labels and all(label in positions for label in labels):
        return {positions[label] for label in labels}
    leading, quoted = _LEADING_LABEL.match(line), _quoted_options(example, line)
    if not leading or leading[1] not in positions:
        return quoted if len(quoted) == 1 else set()
    # An option's own text may start like a label: "A. Lincoln".
    if len(own := {place for place in quoted if _LEADING_LABEL.match(example.options[place])}) == 1:
        return own
    if (after := _quoted_options(example, line[leading.end() :])) and positions[leading[1]] not in after:
        return set()  # The label names one option, and the text another.
    others = re.findall(r"(?:[,;]|\band|\bor)\s+\(?(\w+)[).:]\s", line)
    return {positions[label] for label in [leading[1], *others] if label in positions}


def _quoted_options(example: Example, text: str) -> set[int]:
    for same in (str.casefold, normalize):
        if found := {
            place for place, option in enumerate(example.options) if same(option) == same(text) != ""
        }:
            return found
    return set()
