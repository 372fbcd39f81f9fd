"""Work for launched processes, which must be able to import it."""

import numpy as np
import torch

from kegcl.qa.evaluation import predict
from kegcl.qa.training import new_model
from kegcl.training._stepper import Stepper
from kegcl.training.processes import this_process
from tests.factories import random_examples, tiny_params

# Uneven parts; fewer questions than processes; and two batches in one step.
STEPS = [[range(7)], [range(7, 8)], [range(8, 12), range(12, 15)]]


def gradients_and_scores(tiny_lm):
    """For each of STEPS, from the same weights. Nothing is random, and no gradient is clipped."""
    params = tiny_params(
        tiny_lm,
        lambda_=0.5,
        augment={"node_drop": 0, "edge_drop": 0},
        scorer={"dropout": 0},
        train={"max_gradient_norm": 1e9},
    )
    examples, (rank, processes) = random_examples(tiny_lm, 23), this_process()
    model = new_model(params, examples).train()
    stepper, gradients = Stepper(model, [(model, 0.0)], params.train, step_count=9), []
    stepper._optimizer.register_step_pre_hook(
        lambda *_: gradients.append(
            {name: p.grad.clone() for name, p in model.named_parameters() if p.requires_grad}
        )
    )
    losses = []
    for step in STEPS:
        batches = [examples.batch(np.array(each), rank=rank, processes=processes) for each in step]
        losses.append(stepper.step([(each, 1 / len(step)) for each in batches], taken=0))

    scored = []
    model.scorer.register_forward_hook(lambda _, __, scores: scored.append(len(scores)))
    predictions = predict(model, examples, batch_size=8, together=True)
    scores = [torch.from_numpy(each.scores) for each in predictions]
    return {"gradients": gradients, "losses": losses, "scores": scores, "pairs": sum(scored)}


def save_gradients_and_scores(tiny_lm, folder):
    torch.save(gradients_and_scores(tiny_lm), folder / f"{this_process().rank}.pt")
