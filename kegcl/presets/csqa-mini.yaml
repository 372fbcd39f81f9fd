extends: sample
dataset: csqa
sources:
  questions: data/raw/csqa
  conceptnet: data/raw/conceptnet-assertions-5.7.0.csv.gz
  wiktionary: data/raw/raw-wiktextract-data.jsonl.gz
retrieve:
  max_nodes: 48
  hints: true
context:
  max_description_tokens: 8
lm:
  name: sentence-transformers/all-MiniLM-L12-v2
  frozen_layers: 4
  learning_rate: 5.0e-5
graph:
  width: 96
  readout: by_type
  count_edges: true
scorer:
  width: 96
train:
  epochs: 2
