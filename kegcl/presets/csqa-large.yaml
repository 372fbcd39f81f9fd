extends: csqa-cpu
lm:
  name: FacebookAI/roberta-large
  frozen_layers: 4
train:
  epochs: 2
