extends: csqa-large
dataset: obqa
sources:
  questions: data/raw/obqa
context:
  facts: 0
lm:
  layout: pair
  learning_rate: 2.0e-4
train:
  epochs: 3
