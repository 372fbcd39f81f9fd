"""Prepared subgraphs in the forms of PyG and networkx."""

from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np
import torch
from torch_geometric.data import Data, Dataset

from kegcl._runtime.tensors import long_tensor
from kegcl.knowledge.terms import term_text
from kegcl.qa._data.findings import Findings


class _Pairs:
    def __init__(self, findings: Findings, answers: Mapping[str, int]) -> None:
        assert findings.subgraphs
        self.subgraphs, self._concepts = findings.subgraphs, findings.graph.concepts
        self.schema, self._answers = self.subgraphs.schema, answers
        self.pairs = [(each, at) for each in findings.questions for at in range(len(each.choices))]

    def about(self, pair: int) -> dict[str, Any]:
        question, at = self.pairs[pair]
        answer = self._answers.get(question.id)
        return {
            "question_id": question.id,
            "question": question.text,
            "choice": question.choices[at],
            "label": question.labels[at],
            "correct": None if answer is None else at == answer,
        }

    def names(self, pair: int) -> list[str]:
        return [term_text(self._concepts[each]) for each in self.subgraphs.concept[pair]]

    def features(self, pair: int) -> np.ndarray:
        """[nodes, the schema's features]."""
        graphs = self.subgraphs
        similarities = [graphs.question_similarity[pair], graphs.choice_similarity[pair]]
        shape = len(graphs.concept[pair]), len(self.schema.features) - len(similarities)
        return np.column_stack([*similarities, graphs.hints[pair].reshape(shape)])


class PygSubgraphs(Dataset):
    def __init__(self, findings: Findings, answers: Mapping[str, int]) -> None:
        super().__init__()
        self._pairs = _Pairs(findings, answers)

    def len(self) -> int:
        return len(self._pairs.pairs)

    def get(self, idx: int) -> Data:
        graphs, about = self._pairs.subgraphs, self._pairs.about(idx)
        correct = about.pop("correct")
        return Data(
            x=torch.from_numpy(graphs.vectors.of(graphs.concept[idx])).float(),
            features=torch.from_numpy(self._pairs.features(idx)),
            pagerank=torch.tensor(graphs.pagerank[idx]),
            node_type=long_tensor(graphs.node_type[idx]),
            names=self._pairs.names(idx),
            edge_index=long_tensor(np.stack([graphs.head[idx], graphs.tail[idx]])),
            edge_type=long_tensor(graphs.relation[idx]),
            y=torch.tensor([-1 if correct is None else int(correct)]),
            **about,
        )


def networkx_subgraphs(findings: Findings, answers: Mapping[str, int]) -> Iterator[nx.MultiDiGraph]:
    pairs = _Pairs(findings, answers)
    graphs, schema = pairs.subgraphs, pairs.schema
    for pair in range(len(pairs.pairs)):
        graph, names = nx.MultiDiGraph(**pairs.about(pair)), pairs.names(pair)
        columns = graphs.node_type[pair], graphs.pagerank[pair], pairs.features(pair)
        for name, kind, rank, row in zip(names, *(each.tolist() for each in columns), strict=True):
            features = dict(zip(schema.features, row, strict=True))
            graph.add_node(name, type=schema.node_types.names[kind], pagerank=rank, **features)
        edges = graphs.head[pair], graphs.tail[pair], graphs.relation[pair]
        for head, tail, relation in zip(*edges, strict=True):
            name = schema.relations[relation]
            graph.add_edge(names[head], names[tail], key=name, relation=name)
        yield graph
