# `kegcl sift preset NAME` writes this file, and docs/sift-parameters.md explains every key.
version: 1
task: sample  # cola, sst2, mrpc, stsb, qqp, mnli, qnli, rte, wnli, or custom
model: sift  # lm, sift, light or syntax
seed: 0

sources:  # from the project's top folder; an empty folder stands for none
  task: data/sift/sample/task
  dm: data/sift/sample/dm
  syntax: data/sift/sample/syntax
  gold_dm: data/sift/raw/gold_dm
  parses: data/sift/raw/parses
  hans: data/sift/sample/hans.tsv
  diagnostics: data/sift/sample/diagnostics.tsv

table:  # for task: custom
  text_columns: []
  label_column: null
  regression: false
  dev_share: 0.1
  test_share: 0.1
  split_seed: 0

parsing:
  by: parser  # parser, files or spacy
  spacy_pipeline: en_core_web_sm
  enhanced: false

parser:
  lm:
    name: sentence-transformers/all-MiniLM-L6-v2
    dropout: 0.0  # null keeps the model's own
    learning_rate: 2.0e-4
  arc_width: 256
  label_width: 96
  dropout: 0.1
  learning_rate: 2.0e-3
  seed: 0
  train:
    epochs: 6
    batch_size: 8
    accumulation_steps: 1
    warmup_share: 0.06
    weight_decay: 0.01
    max_gradient_norm: 1.0
    patience: 3
    precision: auto

lm:
  name: sentence-transformers/all-MiniLM-L6-v2
  pooling: mean  # first, mean or last
  max_tokens: 128
  frozen_layers: 0
  lora_rank: null  # a number trains low-rank adapters in place of the weights
  dropout: 0.0
  learning_rate: 1.0e-4

graph:
  width: 64
  layers: 2
  bases: 20
  dropout: 0.1
  learning_rate: 1.0e-3
  light_weight: 0.2
  shuffled: false  # a control: the words of each graph trade places

train:
  epochs: 3
  batch_size: 16
  accumulation_steps: 1
  warmup_share: 0.06
  weight_decay: 0.1
  max_gradient_norm: 1.0
  patience: 3
  precision: auto  # auto, float32 or bfloat16

analyses:
  sizes: [32, 96]  # of the training sets for sample efficiency
  seeds: 1
  probe: true

download:  # used only for sources that keep their places under data/sift/raw/
  timeout_seconds: 30
  glue: https://dl.fbaipublicfiles.com/glue/data
  mrpc: https://dl.fbaipublicfiles.com/senteval/senteval_data
  hans: https://raw.githubusercontent.com/tommccoy1/hans/7299f6f657089ce06a0f98e7e81f8d0f5b7741ce/heuristics_evaluation_set.txt
  diagnostics: https://www.dropbox.com/s/ju7d95ifb072q9f/diagnostic-full.tsv?dl=1
  syntax: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb
  sha256:  # by file; null accepts any
    heuristics_evaluation_set.txt: c55b62feef9913070e88f38938dc2492018c945ac81f70139346472494124e79
    en_ewt-ud-train.conllu: 3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b
    en_ewt-ud-dev.conllu: 531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6
    en_ewt-ud-test.conllu: e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd
