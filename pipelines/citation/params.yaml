# docs/citation.md explains every key. Paths are from the project's top folder.
version: 1
datasets: [cora, citeseer, pubmed]  # or custom, for sources.nodes and sources.edges
models: [chebyshev_3, chebyshev_2, first_order, single_parameter, gcn, first_order_only, mlp,
         gcn_random_splits, gcn_64, gat]
drawn: [gcn, gat]  # on the first of the data sets
seeds: 10
normalize_features: true

sources:
  planetoid: data/citation/raw
  nodes: data/citation/example/nodes.csv
  edges: data/citation/example/edges.csv

download:
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data
  timeout_seconds: 30

tables:
  text_columns: [text, title, abstract]
  ignored_columns: []
  dev_share: 0.2
  test_share: 0.2
  split_seed: 0

gcn:  # and all its variants
  hidden_width: 16
  dropout: 0.5
  weight_decay: 5.0e-4
  learning_rate: 0.01
  epochs: 200
  patience: 200

gat:
  heads: 8
  hidden_width: 8
  output_heads: 1
  dropout: 0.6
  weight_decay: 5.0e-4
  learning_rate: 0.005
  epochs: 1000
  patience: 100

gat_on_pubmed:
  heads: 8
  hidden_width: 8
  output_heads: 8
  dropout: 0.6
  weight_decay: 1.0e-3
  learning_rate: 0.01
  epochs: 1000
  patience: 100

links:
  hidden_width: 32
  width: 16
  dropout: 0.0
  weight_decay: 0.0
  learning_rate: 0.01
  epochs: 200
  patience: 200
  dev_share: 0.05
  test_share: 0.1
