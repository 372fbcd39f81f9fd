extends: csqa-cpu
context:
  max_description_tokens: 0
  facts: 1
lm:
  name: FacebookAI/roberta-large
  layout: packed
  centered: true
  frozen_layers: 4
  lora_rank: 16
  learning_rate: 4.0e-4
train:
  epochs: 2
