extends: csqa-mini
retrieve:
  max_nodes: 32
  hints: false
lm:
  name: sentence-transformers/all-MiniLM-L6-v2
  frozen: true
  frozen_layers: 0
graph:
  width: 64
  readout: mean
  count_edges: false
scorer:
  width: 64
train:
  epochs: 12
