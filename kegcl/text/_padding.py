"""Batches of texts that waste little work on padding."""

from collections.abc import Iterator


def little_padded(lengths: list[int], most_tokens: float, most_padding: int) -> Iterator[list[int]]:
    """Texts in order of length, padded only where that costs less than one more batch."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = len(batch) * lengths[index]
        is_full = padded + lengths[index] > most_tokens or padded - tokens > most_padding
        if batch and is_full:
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += lengths[index]
    yield batch
