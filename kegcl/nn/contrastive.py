"""The graph contrastive loss, with hard and common negatives."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def contrastive_loss(
    view: Tensor,
    augmented_view: Tensor,
    *,
    question: Tensor,
    correct: Tensor,
    wrong: Tensor,
    hard_negative_weight: float,
    temperature: float,
) -> Tensor:
    """The mean over questions of

        −log T(ĝ⁺) / (T(ĝ⁺) + β · Σ_hard T(v) + Σ_common T(v)),    T(v) = exp(cos(g⁺, v) / τ)

    g⁺ and ĝ⁺ are the correct choice's vector in the two views. Hard negatives are the question's
    wrong choices, and common negatives the other questions' choices, in both views.

    Shapes: both views [choices, width]; question [choices], the question of each choice;
    correct [questions], the row of each one's right choice; wrong [choices], true for choices
    that may be hard negatives.
    """
    view, augmented_view = normalize(view), normalize(augmented_view)
    logits = view.index_select(0, correct) @ torch.cat([view, augmented_view]).T / temperature
    own = question == torch.arange(len(correct), device=question.device).unsqueeze(1)
    weight = torch.where(own, hard_negative_weight * wrong, 1.0).repeat(1, 2)
    positive = (correct + len(view)).unsqueeze(1)
    weight = weight.scatter(1, positive, 1.0)
    return ((logits + weight.log()).logsumexp(dim=1) - logits.gather(1, positive)[:, 0]).mean()
