"""Explaining an answer by the paths without which its score falls most."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from kegcl._io.ragged import Ragged, offsets_from_lengths
from kegcl.qa._answering.results import Answer, CitedSentence, Explanation, FactPath
from kegcl.qa._data.findings import Findings, FoundSentence
from kegcl.qa._data.questions import Question
from kegcl.qa._data.sentences import sentence_tag
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._modeling.batches import Examples, batch_subgraphs
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.scoring import ScoredBatch, score_batch
from kegcl.qa._prepare.routes import Route as Route
from kegcl.qa._prepare.routes import best_routes
from kegcl.text._formats import UNTAGGED
from kegcl.text._layouts import TokenStates

# The gradient proposes this many routes beyond those wanted, and removing each one decides.
_SPARE_ROUTES = 9
_GRAPHS_A_BATCH = 64


class _Pass(NamedTuple):
    """One choice that is scored anew, after `edges` were taken from `choice`."""

    removal: int
    choice: int
    edges: tuple[int, ...]
    scored: int
    #: Whether the language model had read any of those edges.
    is_read: bool

    @property
    def gone(self) -> tuple[int, ...]:
        return self.edges if self.scored == self.choice else ()


def new_answer(question: Question, scores: np.ndarray) -> Answer:
    return Answer(question, scores.tolist(), softmax(scores.astype(float)).tolist())


def explain(
    model: KegclModel, findings: Findings, examples: Examples, at: int, *, paths: int
) -> Explanation:
    """Question `at` of both `findings` and `examples`, with up to `paths` paths for each choice."""
    question, evidence = findings.questions[at], findings.evidence(at)
    scored = score_batch(model, examples, np.array([at]))
    scores = scored.scores.cpu().numpy()
    if not (examples.subgraphs and paths):
        return Explanation(new_answer(question, scores), evidence, [[] for _ in question.choices])
    effects = EdgeEffects(model, examples, at, scored)
    hops = model.params.retrieve.routes
    known = best_routes(findings, at, hops=hops, count=paths + _SPARE_ROUTES) if hops else None
    found = [
        [
            FactPath(
                concepts=[evidence.choices[choice].nodes[node].concept for node in route.nodes],
                facts=[evidence.choices[choice].facts[edge] for edge in route.edges],
                effect=drop,
                probability_without=effects.probability_without(choice, route.edges),
            )
            for route, drop in routes
        ]
        for choice, routes in enumerate(effects.strongest_routes(paths, known))
    ]
    cited = [
        _cited(effects, choice, each.sentences)[:paths]
        for choice, each in enumerate(evidence.choices)
    ]
    return Explanation(
        new_answer(question, scores), evidence, found, cited * bool(findings.sentences)
    )


def _cited(effects: "EdgeEffects", choice: int, found: list[FoundSentence]) -> list[CitedSentence]:
    tags = [(sentence_tag(rank),) for rank in range(len(found))]
    measured = zip(found, tags, effects.drops([(choice, each) for each in tags]), strict=True)
    cited = [
        CitedSentence(each.text, each.source, drop, effects.probability_without(choice, tag))
        for each, tag, drop in measured
        if drop > 0
    ]
    return sorted(cited, key=lambda each: -each.effect)


class EdgeEffects:
    """Example `at` of `examples`. The language model runs again only for an edge that it read."""

    def __init__(self, model: KegclModel, examples: Examples, at: int, scored: ScoredBatch) -> None:
        if examples.subgraphs is None or (graphs := scored.batch.graphs) is None:
            raise ValueError("the examples have no subgraphs")
        self._model, self._subgraphs, self._z = model, examples.subgraphs, scored.z
        self._contexts, self._layout = examples.contexts, scored.batch.layout
        self._states = scored.states
        self.pairs = examples.pairs(np.array([at]))
        edges = examples.contexts.stated_edges
        #: For each choice, the edges and sentences that its context states.
        self._stated = [
            set() if edges is None else {*edges[pair].tolist()} - {UNTAGGED} for pair in self.pairs
        ]
        self._measured: dict[tuple[int, tuple[int, ...]], np.ndarray] = {}
        self._edge_counts = np.array([len(self._subgraphs.head[pair]) for pair in self.pairs])
        with torch.enable_grad():
            weight = self._z.new_ones(graphs.edge_type.shape, requires_grad=True)
            scores = model._score(self._z, graphs, self._states, weight)
            # The term of zero is for an encoder that reads no edges.
            (gradient,) = torch.autograd.grad(scores.sum() + 0 * weight.sum(), weight)
        #: [choices]: with every weight at 1, which rounds as the removals do.
        self.scores: np.ndarray = scores.detach().cpu().numpy()
        #: For each choice, ∂ score / ∂ weight of each edge. The context node's edges come last.
        self.gradients = np.split(gradient.cpu().numpy(), self._edge_counts.cumsum())[:-1]

    def drops(self, removals: Sequence[tuple[int, Sequence[int]]]) -> list[float]:
        """For each (choice, edges), how far the choice's score falls without those edges.

        A `sentence_tag` among them stands for that sentence.
        """
        wanted = [(choice, tuple(edges)) for choice, edges in removals]
        part: list[_Pass] = []
        for number, (choice, edges) in enumerate(wanted, 1):
            self._measured[choice, edges] = self.scores.copy()
            is_read = bool(self._stated[choice] & {*edges})
            is_in_graph = self._subgraphs.sentences or min(edges, default=0) >= 0
            others = (
                range(len(self.pairs)) if is_read and self._layout.couples_choices else [choice]
            )
            part += [
                _Pass(number, choice, edges, at, is_read) for at in others if is_read or is_in_graph
            ]
            if part and (len(part) >= _GRAPHS_A_BATCH or number == len(wanted)):
                for each, score in zip(part, self._scores(part), strict=True):
                    self._measured[each.choice, each.edges][each.scored] = score
                part = []
        return [float(self.scores[at] - self._measured[at, edges][at]) for at, edges in wanted]

    def probability_without(self, choice: int, edges: tuple[int, ...]) -> float:
        """For a removal that `drops` has measured."""
        return float(softmax(self._measured[choice, edges].astype(float))[choice])

    @torch.no_grad()
    def _scores(self, passes: list[_Pass]) -> list[float]:
        choices = [each.scored for each in passes]
        subgraphs = self._subgraphs.take(self.pairs[choices])
        if found := subgraphs.sentences:
            sizes = zip(passes, found.row.lengths, strict=True)
            kept = [
                sentence_tag(rank) not in each.gone for each, size in sizes for rank in range(size)
            ]
            subgraphs = replace(subgraphs, sentences=found.where(np.array(kept, bool)))
        graphs = batch_subgraphs(subgraphs, np.arange(len(passes))).to(self._z.device)
        first_edge = offsets_from_lengths(self._edge_counts[choices]).tolist()
        weight = self._z.new_ones(graphs.edge_type.shape)
        gone = ((at, edge) for at, each in enumerate(passes) for edge in each.gone)
        weight[[first_edge[at] + edge for at, edge in gone if edge >= 0]] = 0
        z, states = self._z[choices], self._states and self._states.take(choices)
        if read := [at for at, each in enumerate(passes) if each.is_read]:
            z[read], anew = self._unread([passes[at] for at in read])
            states = states and anew and states.replaced(read, anew)
        return self._model._score(z, graphs, states, weight).tolist()

    def _unread(self, passes: list[_Pass]) -> tuple[Tensor, TokenStates | None]:
        """What the language model gives each, from a context without the text of what is gone."""
        pairs, contexts = self.pairs[[each.scored for each in passes]], self._contexts
        stated = cast(Ragged, contexts.stated_edges).take(pairs)
        kept = np.concatenate([~np.isin(stated[row], each.gone) for row, each in enumerate(passes)])
        ids, types = (
            each.take(pairs).where(kept) for each in (contexts.input_ids, contexts.token_type_ids)
        )
        rows = np.array([each.removal * self._layout.couples_choices for each in passes])
        tokens = self._layout.collate(ids, types, rows, contexts.pad_id)
        return self._model._read_tokens(self._layout, tokens.to(self._z.device))

    def _direct_route(self, pair: int, edge: int) -> Route:
        head, tail = int(self._subgraphs.head[pair][edge]), int(self._subgraphs.tail[pair][edge])
        starts = self._subgraphs.node_type[pair][head] == NodeType.QUESTION
        return Route((head, tail) if starts else (tail, head), (edge,))

    def strongest_routes(
        self, count: int, among: list[list[Route]] | None = None
    ) -> list[list[tuple[Route, float]]]:
        """For each choice, up to `count` routes whose removal lowers its score, and by how much."""
        # Without a gradient, only the text is read, and other removals would measure rounding.
        reads_edges, proposed = any(gradient.any() for gradient in self.gradients), []
        for pair, gradient, stated in zip(self.pairs, self.gradients, self._stated, strict=True):
            routes = ranked_routes(self._subgraphs, pair, gradient)[: count + _SPARE_ROUTES]
            # The gradient knows nothing of the text, so stated edges are always tried.
            read = [self._direct_route(pair, edge) for edge in sorted(stated) if edge >= 0]
            proposed.append([*dict.fromkeys(read + routes * reads_edges)])
        proposed = among or proposed
        removals = [(at, route.edges) for at, routes in enumerate(proposed) for route in routes]
        drops = iter(self.drops(removals))
        measured = [[(route, next(drops)) for route in routes] for routes in proposed]
        return [
            sorted((each for each in routes if each[1] > 0), key=lambda each: -each[1])[:count]
            for routes in measured
        ]


def ranked_routes(subgraphs: Subgraphs, pair: int, salience: np.ndarray) -> list[Route]:
    """Routes of one edge or over one bridge, by their edges' total `salience` [edges].

    Of the edges between two nodes only the most salient is used, so that no route repeats
    another in other words.
    """
    head, tail = subgraphs.head[pair].tolist(), subgraphs.tail[pair].tolist()
    kind, value = subgraphs.node_type[pair].tolist(), salience.tolist()
    edge_to: dict[int, dict[int, int]] = defaultdict(dict)
    for edge in np.argsort(salience, kind="stable").tolist():
        edge_to[head[edge]][tail[edge]] = edge_to[tail[edge]][head[edge]] = edge
    routes = []
    for end in (node for node, each in enumerate(kind) if each == NodeType.ANSWER):
        for middle, last in edge_to[end].items():
            if kind[middle] == NodeType.QUESTION:
                routes.append(Route((middle, end), (last,)))
            elif kind[middle] == NodeType.BRIDGE:
                routes += [
                    Route((start, middle, end), (first, last))
                    for start, first in edge_to[middle].items()
                    if kind[start] == NodeType.QUESTION
                ]
    return sorted(routes, key=lambda route: -sum(value[edge] for edge in route.edges))
