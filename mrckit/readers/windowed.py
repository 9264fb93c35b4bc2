from collections.abc import Mapping
from typing import Any

from mrckit.readers.batching import Batcher, default_budget
from mrckit.readers.pretrained import NeuralReader, Source
from mrckit.readers.windows import WindowCutter


class WindowedReader(NeuralReader):
    """An encoder, which sees its text in windows that are batched by length."""

    def __init__(self, source: Source, device: str, given: Mapping[str, Any]) -> None:
        super().__init__(source, device, given)
        self.batcher = Batcher(self.parameters["batch_tokens"] or default_budget(self.device))
        self.cutter = WindowCutter(
            self.tokenizer,
            max_tokens=self.parameters["max_tokens"],
            history_turns=self.parameters["history_turns"],
        )
