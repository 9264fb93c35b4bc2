"""Models with a head that gives each option a score."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from mrckit.readers.choices import choose, softmax
from mrckit.readers.devices import check_finite
from mrckit.readers.protocol import Example
from mrckit.readers.windowed import WindowedReader
from mrckit.readers.windows import Window
from mrckit.records import Reply, Style


class MultipleChoiceReader(WindowedReader):
    kind = "multiple-choice"
    styles = frozenset({Style.CHOICE, Style.CLOZE})

    def read(self, examples: Sequence[Example]) -> list[Reply]:
        groups = self.cutter.option_windows(examples)
        windows = [window for group in groups for window in group]
        scores = iter(self.batcher.map(self._forward, windows, lambda window: len(window.ids)))
        return [
            choose(example, softmax([next(scores) for _ in group]), truncated=group[0].truncated)
            for example, group in zip(examples, groups, strict=True)
        ]

    def _forward(self, windows: list[Window]) -> list[float]:
        with torch.inference_mode():
            return check_finite(option_logits(self.model, self.cutter.inputs(windows, self.device))).tolist()


def option_logits(model: Any, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """One score per row. The head scores each option alone, so a batch may mix questions of any size."""
    return model(**{name: rows.unsqueeze(0) for name, rows in inputs.items()}).logits[0].float()
