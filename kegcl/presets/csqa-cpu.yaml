extends: csqa-mini
sentence_encoder:
  precision: auto
describe:
  sense: first
context:
  max_description_tokens: 0
  facts: 1
lm:
  name: FacebookAI/roberta-base
  layout: open
  centered: true
  frozen_layers: 2
  lora_rank: 16
  learning_rate: 3.0e-4
train:
  epochs: 1
