# `kegcl preset NAME` writes this file, and docs/parameters.md explains every key.
version: 1
dataset: sample  # sample, csqa, obqa or custom
seed: 0
lambda: 0.1  # weight of the contrastive loss

sources:  # paths outside the project must be absolute
  questions: data/sample/questions
  conceptnet: data/sample/conceptnet.csv
  wiktionary: data/sample/wiktionary.jsonl

questions:
  passage_field: null

knowledge:
  drop_self_loops: true
  drop_relations: [hascontext]
  drop_hubs: [uk, us, take, make, object, person, people]

ground:
  spacy_pipeline: blank  # blank, or an installed one such as en_core_web_sm
  max_ngram: 5

sentence_encoder:
  name: sentence-transformers/all-MiniLM-L6-v2

retrieve:
  max_nodes: 200

describe:
  sense: first  # first or closest
  use_question_concept: true

context:
  max_tokens: 128
  max_description_tokens: 32

lm:
  name: sentence-transformers/all-MiniLM-L6-v2
  pooling: mean  # first or mean
  frozen: false
  frozen_layers: 0
  dropout: 0.0  # null keeps the model's own
  learning_rate: 1.0e-4

graph:
  encoder: kegcl  # kegcl, or none for the language model alone
  width: 200
  layers: 3
  heads: 4
  learning_rate: 1.0e-3

scorer:
  width: 200
  dropout: 0.1

augment:
  node_drop: 0.2
  edge_drop: 0.2
  max_drop: 0.7

contrast:
  hard_negative_weight: 2.0
  temperature: 0.2

train:
  epochs: 2
  batch_size: 16  # questions
  accumulation_steps: 1
  warmup_share: 0.06
  weight_decay: 0.01
  max_gradient_norm: 1.0
  patience: 2
  precision: auto  # auto, float32 or bfloat16
