extends: sift/sample
task: rte
sources:
  task: data/sift/raw/task
  dm: data/sift/raw/dm
  syntax: data/sift/raw/syntax
  hans: data/sift/raw/hans
  diagnostics: data/sift/raw/diagnostics
parser:
  train:
    epochs: 3
    batch_size: 32
lm:
  name: cross-encoder/ms-marco-MiniLM-L6-v2
  pooling: first
  learning_rate: 5.0e-5
graph:
  width: 96
train:
  batch_size: 32
analyses:
  sizes: []
  seeds: 3
  probe: false
