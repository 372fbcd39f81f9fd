"""The contrastive losses that `contrast.form` offers besides KE-GCL's own."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, softplus


def text_contrast(text: Tensor, graph: Tensor, *, temperature: float) -> Tensor:
    """Each context must find its own graph among the batch's, and each graph its own context:

        ½ mean_i (−log softmax_j(S_ij)_i − log softmax_j(S_ji)_i),    S_ij = cos(t_i, g_j) / τ

    It reads no label. Shapes: both [choices, width].
    """
    logits = normalize(text) @ normalize(graph).T / temperature
    own = torch.arange(len(logits), device=logits.device)
    return (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2


def right_contrast(
    view: Tensor,
    augmented_view: Tensor,
    *,
    question: Tensor,
    correct: Tensor,
    wrong: Tensor,
    hard_negative_weight: float,
    temperature: float,
) -> Tensor:
    """Right choices are one another's positives. The mean over all questions i and j of

        −log T_i(ĝ⁺_j) / (T_i(ĝ⁺_j) + β · Σ_hard T_i(ĝ) + Σ_other T_i(ĝ)),
        T_i(v) = exp(cos(g⁺_i, v) / τ)

    where the sums are over the wrong choices of question i, and of the other questions.
    Shapes are those of `contrastive_loss`.
    """
    logits = normalize(view).index_select(0, correct) @ normalize(augmented_view).T / temperature
    own = question == torch.arange(len(correct), device=question.device).unsqueeze(1)
    weight = torch.where(own, hard_negative_weight, 1.0) * wrong
    # Finite, so that a question with no negative costs nothing and has a gradient.
    negatives = (logits + weight.log().clamp(min=-1e4)).logsumexp(dim=1, keepdim=True)
    return softplus(negatives - logits.index_select(1, correct)).mean()


def removal_contrast(
    scores: Tensor, scores_without: Tensor, had_facts: Tensor, *, correct: Tensor
) -> Tensor:
    """A right choice must score higher with its connecting facts than without them:

        mean −log σ(score − score without),    over the right choices that had such a fact

    Shapes: the first three [choices], of which `had_facts` is 1 or 0; correct [questions].
    """
    losses, counted = (
        each.index_select(0, correct) for each in (softplus(scores_without - scores), had_facts)
    )
    return (losses * counted).sum() / counted.sum().clamp(min=1)
