extends: csqa-cpu
retrieve:
  max_nodes: 32
lm:
  name: sentence-transformers/all-MiniLM-L6-v2
  frozen: true
  frozen_layers: 0
graph:
  width: 64
scorer:
  width: 64
train:
  epochs: 12
