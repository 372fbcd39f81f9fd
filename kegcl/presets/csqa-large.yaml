extends: csqa-cpu
lm:
  name: FacebookAI/roberta-large
  frozen_layers: 4
  learning_rate: 4.0e-4
train:
  epochs: 3
