extends: sift/cpu
parser:
  lm:
    name: FacebookAI/roberta-base
    dropout: null
    learning_rate: 5.0e-5
  arc_width: 512
  label_width: 128
  learning_rate: 1.0e-3
  train:
    epochs: 10
lm:
  name: FacebookAI/roberta-base
  pooling: first
  max_tokens: 256
  dropout: null
  learning_rate: 2.0e-5
graph:
  width: 256
  learning_rate: 1.0e-4
train:
  epochs: 10
