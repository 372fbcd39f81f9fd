"""A trained parser: from raw text or from words to graphs, and to and from disk."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from kegcl._runtime.messages import progress
from kegcl.sift._graphs.parses import Arc, Parse, joined
from kegcl.sift._headers import ParserHeader
from kegcl.sift._parsing.decoding import best_tree
from kegcl.sift._parsing.model import ParserModel, SentenceBatch, Sentences, possible_arcs
from kegcl.sift._stored import Stored

_BATCH = 64


class Parser(Stored):
    _header_kind = ParserHeader
    header: ParserHeader
    model: ParserModel

    def __init__(self, header: ParserHeader, lm: Any, tokenizer: Any) -> None:
        super().__init__(header, lm, tokenizer)
        self.model = ParserModel(
            lm,
            header.params,
            label_count=len(header.labels),
            trees=header.trees,
            probe=header.probe,
        )

    def sentences(self, parses: Sequence[Parse]) -> Sentences:
        return Sentences(parses, self.header.labels, self._tokenizer, self.header.token_limit)

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Cut into sentences and words as the treebank was, and each sentence parsed alone."""
        cut = [self.header.tokenization.sentences(text) for text in texts]
        bare = [
            Parse(text, spans, [], [])
            for text, each in zip(texts, cut, strict=True)
            for spans in each
        ]
        parsed = iter(self.parse_words(bare))
        return [
            joined(text, [next(parsed) for _ in each])
            for text, each in zip(texts, cut, strict=True)
        ]

    @torch.no_grad()
    def parse_words(self, sentences: Sequence[Parse]) -> list[Parse]:
        """The same spans, with the parser's arcs and tops in place of any that they had."""
        parsed = [each._replace(arcs=[], tops=[]) for each in sentences]
        data, device = self.sentences(parsed), next(self.model.parameters()).device
        for members in progress(
            data.plan(_BATCH, shuffle_seed=None), label="Parsing", unit="batches"
        ):
            for row, dependent, head, label in self._arcs(data.batch(members).to(device)):
                if head:
                    parsed[members[row]].arcs.append(Arc(head - 1, dependent - 1, label))
                else:
                    parsed[members[row]].tops.append(dependent - 1)
        return parsed

    def _arcs(self, batch: SentenceBatch) -> Iterator[tuple[int, int, int, str]]:
        scores, states = self.model.arc_scores(batch)
        if self.header.trees:
            sizes, found = batch.present.sum(dim=1).tolist(), []
            for row, (matrix, size) in enumerate(zip(scores.cpu().numpy(), sizes, strict=True)):
                heads = best_tree(matrix[:size, :size])[1:]
                found.append(np.stack([np.full(size - 1, row), np.arange(1, size), heads]))
            arcs = torch.from_numpy(np.concatenate(found, axis=1)).to(scores.device)
        else:
            arcs = ((scores > 0) & possible_arcs(batch.present)).nonzero().T
        # In parts, because an untrained parser may propose nearly every arc.
        labels = [
            self.model.label_scores(states, part).argmax(dim=1) for part in arcs.split(4096, 1)
        ]
        for (row, dependent, head), at in zip(
            arcs.T.tolist(), torch.cat(labels).tolist(), strict=True
        ):
            yield row, dependent, head, self.header.labels[at]
