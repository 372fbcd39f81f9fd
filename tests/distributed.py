"""Work for launched processes, which must be able to import it."""

import logging
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from kegcl.errors import KegclError
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import new_model, train_model
from kegcl.training._stepper import Stepper
from kegcl.training.checkpoints import Checkpoints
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


def fail():
    if this_process().rank:
        raise KegclError("the second gives up")
    time.sleep(60)


class StoppedError(Exception):
    pass


class StopAfterAnEpoch(Checkpoints):
    def is_due(self):
        self.asked = getattr(self, "asked", 0) + 1
        if self.asked > 3:
            raise StoppedError
        return False


def under_torchrun(tiny_lm, folder):
    """With no call of `launch`, as in a user's own script."""
    params = tiny_params(tiny_lm, train={"epochs": 2, "batch_size": 4})
    examples, scored = random_examples(tiny_lm, 12), []

    def weights(checkpoints):
        model = new_model(params, examples)
        model.scorer.idle = torch.nn.Linear(2, 2)
        scored.clear()
        model.scorer.register_forward_hook(lambda part, _, s: scored.append(part.training * len(s)))
        return train_model(params, examples, examples, model=model, checkpoints=checkpoints)[0]

    result = {"unbroken": weights(None).state_dict(), "pairs": sum(scored)}
    with suppress(StoppedError):
        weights(StopAfterAnEpoch("torchrun"))
    result["resumed"] = weights(Checkpoints("torchrun")).state_dict()
    result["pairs in all"] = 2 * len(examples.contexts.ids)
    torch.save(result, Path(folder, f"{this_process().rank}.pt"))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    under_torchrun(*sys.argv[1:])
