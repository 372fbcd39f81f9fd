extends: csqa-cpu
lm:
  name: FacebookAI/roberta-large
  frozen_layers: 4
  learning_rate: 3.0e-4
train:
  epochs: 3
