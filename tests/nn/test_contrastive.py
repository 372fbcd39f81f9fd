from math import exp, log

import pytest
import torch

from kegcl.nn.contrastive import contrastive_loss

# Two questions, of 3 and 2 choices. Rows 0 and 4 are right. Lengths differ, to test the cosine.
VIEW = torch.tensor([[2.0, 0], [0, 1], [-3, 0], [3, 4], [0, 2]])
AUGMENTED = torch.tensor([[4.0, 3], [0, -1], [3, 4], [1, 0], [3, 4]])


def loss(view=VIEW, augmented=AUGMENTED, wrong=(0, 1, 1, 1, 0), beta=2.0):
    return contrastive_loss(
        view,
        augmented,
        question=torch.tensor([0, 0, 0, 1, 1]),
        correct=torch.tensor([0, 4]),
        wrong=torch.tensor(wrong, dtype=torch.bool),
        hard_negative_weight=beta,
        temperature=0.5,
    )


def by_formula(positive, hard, common, beta):
    def total(cosines):
        return sum(exp(cosine / 0.5) for cosine in cosines)

    return -log(total([positive]) / (total([positive]) + beta * total(hard) + total(common)))


@pytest.mark.parametrize(
    ("wrong", "first_hard", "beta"),
    [
        ((0, 1, 1, 1, 0), [0, -1, 0, 0.6], 2.0),
        ((0, 1, 1, 1, 0), [0, -1, 0, 0.6], 0.0),
        ((0, 1, 0, 1, 0), [0, 0], 2.0),
    ],
    ids=["all negatives", "no hard negatives", "a choice repeats the right one"],
)
def test_equals_a_case_worked_from_the_formula(wrong, first_hard, beta):
    first = by_formula(0.8, first_hard, [0.6, 0, 1, 0.6], beta)
    second = by_formula(0.8, [0.8, 0], [0, 1, 0, 0.6, -1, 0.8], beta)
    assert loss(wrong=wrong, beta=beta).item() == pytest.approx((first + second) / 2)


def test_a_step_pulls_the_positive_in_and_pushes_a_hard_negative_away():
    augmented = AUGMENTED.clone().requires_grad_()
    loss(augmented=augmented).backward()
    before, after = (
        torch.cosine_similarity(each, VIEW[:1]) for each in (AUGMENTED, AUGMENTED - augmented.grad)
    )
    assert after[0] > before[0]
    assert after[2] < before[2]
