extends: sample
dataset: csqa
sources:
  questions: data/raw/csqa
  conceptnet: data/raw/conceptnet-assertions-5.7.0.csv.gz
  wiktionary: data/raw/raw-wiktextract-data.jsonl.gz
context:
  max_description_tokens: 48
lm:
  name: FacebookAI/roberta-large
  pooling: first
  dropout: null
  learning_rate: 1.0e-5
train:
  epochs: 15
  batch_size: 16
  accumulation_steps: 2
  patience: 4
