"""Do the paths of an explanation matter? Their removal against that of as many random edges.

It reads the last run's dev questions. For the chosen answer of each, it removes the top paths
under each way of ranking, and measures how far that answer's score falls.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import torch
import typer

from kegcl._runtime.messages import progress
from kegcl.nn.attention import EdgeKindAttention
from kegcl.qa._answering.explanation import EdgeEffects, Route, ranked_routes
from kegcl.qa._modeling.scoring import score_batch
from kegcl.qa._reporting.stored_run import StoredRun, load_run


class _Trial(NamedTuple):
    edges: int
    drop: float
    random_drop: float
    changed: bool
    randomly_changed: float


def main(paths: int = 3, draws: int = 10, seed: int = 0) -> None:
    run, random = load_run("dev"), np.random.default_rng(seed)
    if run.model.reasoner is None:
        raise SystemExit("this run's model reads no graph")
    trials, count = defaultdict(list), len(run.examples.questions)
    for at in progress(range(count), label="Removing paths", unit="questions"):
        scored = score_batch(run.model, run.examples, np.array([at]))
        effects = EdgeEffects(run.model, run.examples, at, scored)
        chosen = int(effects.scores.argmax())
        rankings = _rankings(run, at, effects, chosen, paths, random)
        # The same questions for every ranking: where kegcl shows no path, its drop counts as 0.
        if rankings["random paths"]:
            for name, routes in rankings.items():
                trials[name].append(_trial(effects, chosen, routes, draws, random))

    print(f"{len(trials['random paths']):,} of {count:,} chosen answers have a path")
    print(
        f"{'paths ranked by':<26}{'edges':>6}{'score drop':>18}{'random edges':>18}"
        f"{'beats random':>14}{'answer changes':>16}{'at random':>11}"
    )
    for name, each in trials.items():
        edges, drop, random_drop, changed, randomly_changed = np.array(each).T
        print(
            f"{name:<26}{edges.mean():>6.1f}{_interval(drop):>18}{_interval(random_drop):>18}"
            f"{(drop > random_drop).mean():>14.1%}{changed.mean():>16.1%}"
            f"{randomly_changed.mean():>11.1%}"
        )


def _rankings(
    run: StoredRun,
    at: int,
    effects: EdgeEffects,
    chosen: int,
    paths: int,
    random: np.random.Generator,
) -> dict[str, list[Route]]:
    subgraphs, gradient = run.examples.subgraphs, effects.gradients[chosen]
    assert subgraphs is not None
    saliences = {
        "gradient alone": gradient,
        "attention": _attention(run, at, effects)[chosen],
        "random paths": random.random(len(gradient)),
    }
    shown = [route for route, _ in effects.strongest_routes(paths)[chosen]]
    return {"removal, as kegcl does": shown} | {
        name: ranked_routes(subgraphs, effects.pairs[chosen], salience)[:paths]
        for name, salience in saliences.items()
    }


@torch.no_grad()
def _attention(run: StoredRun, at: int, effects: EdgeEffects) -> list[np.ndarray]:
    """For each choice, each edge's attention, summed over layers, heads and both directions."""
    by_layer = []

    def record(layer: Any, inputs: tuple[Any, ...]) -> None:
        graph = inputs[1]
        count = len(graph.edge_type)
        edge = graph.in_adjacency_order(
            torch.arange(count, device=graph.edge_type.device), self_loops=count
        )
        weights = layer.attention_weights(*inputs).sum(0)
        by_edge = weights.new_zeros(count + 1).index_add(0, edge, weights)[:count]
        by_layer.append(by_edge.view(2, -1).sum(0).cpu().numpy())

    layers = [each for each in run.model.modules() if isinstance(each, EdgeKindAttention)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    run.model.score(run.examples.batch(np.array([at])).to(next(run.model.parameters()).device))
    for hook in hooks:
        hook.remove()
    ends = np.cumsum([len(gradient) for gradient in effects.gradients])
    return np.split(np.sum(by_layer, axis=0), ends)[:-1]


def _trial(
    effects: EdgeEffects, chosen: int, routes: list[Route], draws: int, random: np.random.Generator
) -> _Trial:
    edges = sorted({edge for route in routes for edge in route.edges})
    if not edges:
        return _Trial(0, 0.0, 0.0, False, 0.0)
    available = len(effects.gradients[chosen])
    drawn = [random.choice(available, len(edges), replace=False).tolist() for _ in range(draws)]
    drop, *others = effects.drops([(chosen, each) for each in (edges, *drawn)])
    lead = effects.scores[chosen] - np.delete(effects.scores, chosen).max()
    at_random = np.array(others)
    return _Trial(len(edges), drop, at_random.mean(), drop > lead, (at_random > lead).mean())


def _interval(values: np.ndarray) -> str:
    """The mean, and its 95% interval."""
    return f"{values.mean():.4f} ± {1.96 * values.std(ddof=1) / len(values) ** 0.5:.4f}"


if __name__ == "__main__":
    typer.run(main)
