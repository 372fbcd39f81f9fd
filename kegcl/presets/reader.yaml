extends: sample
dataset: custom
lambda: 0.0
sources:
  questions: data/generated/questions.jsonl
  conceptnet: data/generated/graph.jsonl
  wiktionary: data/empty-glossary.csv
questions:
  dev_share: 0.03
  test_share: 0.03
knowledge:
  drop_self_loops: false
  drop_relations: []
  drop_hubs: []
retrieve:
  max_nodes: 48
  routes: 2
describe:
  sense: first
context:
  max_description_tokens: 0
  facts: 3
  min_sentence_score: 0.4
lm:
  name: cross-encoder/ms-marco-MiniLM-L6-v2
  layout: packed
  centered: true
  lora_rank: 16
  learning_rate: 1.0e-3
graph:
  encoder: none
  relations: words
scorer:
  width: 96
train:
  epochs: 1
