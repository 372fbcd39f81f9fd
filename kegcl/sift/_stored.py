"""What a parser and a task's model share: a folder with a header, weights and a tokenizer."""

from pathlib import Path
from typing import Any, ClassVar, Self

from kegcl._onednn import use_onednn
from kegcl._stored_encoders import load_weights, save_architecture, save_weights, stored_encoder
from kegcl.hardware import best_device
from kegcl.pretrained import load_tokenizer


class Stored:
    """A subclass builds `model` around the language model, as its header describes."""

    _header_kind: ClassVar[Any]
    model: Any

    def __init__(self, header: Any, lm: Any, tokenizer: Any) -> None:
        self.header, self._lm, self._tokenizer = header, lm, tokenizer

    def save(self, folder: Path) -> None:
        save_weights(folder, self.model)
        save_architecture(folder / "lm", self._lm, self._tokenizer)
        self.header.write(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """For inference, on the best device. Nothing is downloaded."""
        header = cls._header_kind.read(folder, verify=True)
        tokenizer = load_tokenizer(str(folder / "lm"), parameter=str(folder))
        stored = cls(header, stored_encoder(folder / "lm"), tokenizer)
        load_weights(folder, stored.model)
        stored.model.to(best_device()).eval()
        use_onednn(stored.model.text)
        return stored
