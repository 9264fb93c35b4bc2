"""Models that answer by pointing at a span of the passage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp

from mrckit.readers.devices import check_finite
from mrckit.readers.protocol import Example
from mrckit.readers.thresholds import apply_threshold
from mrckit.readers.windowed import WindowedReader
from mrckit.readers.windows import Window
from mrckit.records import Reply, Span, Style


@dataclass(frozen=True, slots=True)
class Candidate:
    """A window's best span. Scores are sums of a start and an end logit."""

    span: Span
    score: float
    null_score: float
    probability: float


class ExtractiveReader(WindowedReader):
    kind = "extractive"
    styles = frozenset({Style.SPAN, Style.FREE})

    def read(self, examples: Sequence[Example]) -> list[Reply]:
        groups = self.cutter.span_windows(examples, self.parameters["window_overlap"])
        windows = [window for group in groups for window in group]
        logits = iter(self.batcher.map(self._forward, windows, lambda window: len(window.ids)))
        return [
            self._reply(example, group, [next(logits) for _ in group])
            for example, group in zip(examples, groups, strict=True)
        ]

    def _forward(self, windows: list[Window]) -> list[np.ndarray]:
        """Each window's start and end logits, as two rows without the padding."""
        with torch.inference_mode():
            output = self.model(**self.cutter.inputs(windows, self.device))
            logits = torch.stack([output.start_logits, output.end_logits], dim=1).float().cpu()
        rows = []
        for window, row in zip(windows, logits, strict=True):
            start = self.cutter.left_padding(window, logits.shape[-1])
            rows.append(check_finite(row[:, start : start + len(window.ids)]).numpy())
        return rows

    def _reply(self, example: Example, windows: list[Window], logits: list[np.ndarray]) -> Reply:
        found = (
            best_span(example, window, rows, self.parameters["max_answer_tokens"])
            for window, rows in zip(windows, logits, strict=True)
        )
        candidates = [candidate for candidate in found if candidate]
        if not candidates:
            return Reply()
        best = max(candidates, key=lambda candidate: candidate.score)
        text = example.passage[slice(*best.span)]
        # Most windows of a long passage lack the answer, so the one least sure of that speaks for all.
        margin = min(candidate.null_score for candidate in candidates) - best.score
        reply = Reply(
            text=text,
            span=best.span,
            confidence=best.probability,
            no_answer_margin=margin if example.may_abstain else None,
            best_text=text,
            best_span=best.span,
            truncated=windows[0].truncated,
        )
        return apply_threshold(reply, self.parameters["no_answer_threshold"])


def best_span(example: Example, window: Window, logits: np.ndarray, longest: int) -> Candidate | None:
    """Search every span of up to `longest` tokens. None when the window holds only white space."""
    passage = example.passage
    visible = [bool(passage[start:end].strip()) for start, end in window.offsets]
    if not any(visible):
        return None
    inside = np.where(visible, logits[:, window.first : window.first + len(visible)], -np.inf)
    longest = min(longest, len(visible))
    ends_ahead = sliding_window_view(np.pad(inside[1], (0, longest - 1), constant_values=-np.inf), longest)
    scores = inside[0][:, None] + ends_ahead
    first, extra = divmod(int(scores.argmax()), longest)
    score = float(scores[first, extra])

    # Some tokenizers count the space before a word as part of it.
    start, end = window.offsets[first][0], window.offsets[first + extra][1]
    text = passage[start:end]
    start += len(text) - len(text.lstrip())

    null = logits[:, window.null]
    rivals = np.column_stack([inside, null]) if example.may_abstain else inside
    probability = float(np.exp(score - logsumexp(rivals, axis=1).sum()))
    return Candidate((start, start + len(text.strip())), score, float(null.sum()), min(probability, 1.0))
