extends: sample
dataset: csqa
sources:
  questions: data/raw/csqa
  conceptnet: data/raw/conceptnet-assertions-5.7.0.csv.gz
  wiktionary: data/raw/raw-wiktextract-data.jsonl.gz
retrieve:
  max_nodes: 200
context:
  max_description_tokens: 48
lm:
  name: FacebookAI/roberta-large
  pooling: first
  frozen_layers: 0
  dropout: null
  learning_rate: 1.0e-5
graph:
  width: 200
  learning_rate: 1.0e-3
train:
  epochs: 15
  batch_size: 16
  accumulation_steps: 2
  patience: 4
