"""What a parser and a task's model share: a folder with a header, weights and a tokenizer."""

from pathlib import Path
from typing import Any, ClassVar, Self

from kegcl._runtime.hardware import Device, _usable_device
from kegcl._runtime.onednn import use_onednn
from kegcl.text._pretrained import load_tokenizer
from kegcl.text._stored import language_model_folder, load_weights, save_module, stored_encoder


class Stored:
    """A subclass builds `model` around the language model, as its header describes."""

    _header_kind: ClassVar[Any]
    model: Any

    def __init__(self, header: Any, lm: Any, tokenizer: Any) -> None:
        self.header, self._lm, self._tokenizer = header, lm, tokenizer

    def save(self, folder: Path) -> None:
        save_module(folder, self.model, self._lm, self._tokenizer)
        self.header.write(folder)

    @classmethod
    def load(cls, folder: Path, *, device: Device = None) -> Self:
        """For inference, on `device` or else the best one. Nothing is downloaded."""
        header = cls._header_kind.read(folder, verify=True)
        tokenizer = load_tokenizer(str(language_model_folder(folder)), parameter=str(folder))
        stored = cls(header, stored_encoder(language_model_folder(folder)), tokenizer)
        load_weights(folder, stored.model)
        stored.model.to(_usable_device(device)).eval()
        stored._after_loading()
        use_onednn(stored.model.text)
        return stored

    def _after_loading(self) -> None:
        """What makes it quicker at inference."""
