stages:
  # Follows each stage's imports, and writes the checksums of that code to a file that the stage
  # depends on. So a stage reruns when its own code changes, and only then.
  fingerprint:
    cmd: python -m kegcl.fingerprints
    deps: [kegcl, stages]
    outs:
      - .kegcl/fingerprints: {cache: false}

  download:
    cmd: python -m stages.download
    params: [dataset, sources, download]
    deps:
      - .kegcl/fingerprints/download.json
    outs:
      # KEGCL_CACHE holds the downloads. DVC must not cache or clear this folder, or it would
      # delete files that a user put there.
      - data/raw: {cache: false, persist: true}
      # It never changes. The readers depend on it only so that the checks come before them.
      - data/checked

  read_questions:
    cmd: python -m stages.read_questions
    params: [dataset, sources.questions, questions, ground, retrieve.routes]
    deps:
      - .kegcl/fingerprints/read_questions.json
      - data/checked
      - ${sources.questions}
      - data/graph  # which gives open questions their choices
    outs:
      - data/questions.parquet
      - data/answers.parquet
      - data/open_questions.parquet
    metrics:
      - metrics/questions.json: {cache: false}

  read_graph:
    cmd: python -m stages.read_graph
    params: [sources.conceptnet, knowledge, graph.edges, graph.noise]
    deps:
      - .kegcl/fingerprints/read_graph.json
      - data/checked
      - ${sources.conceptnet}
    outs: [data/graph]

  read_glossary:
    cmd: python -m stages.read_glossary
    params: [sources.wiktionary, knowledge]
    deps:
      - .kegcl/fingerprints/read_glossary.json
      - data/checked
      - ${sources.wiktionary}
    outs: [data/glossary.parquet]

  read_corpus:
    cmd: python -m stages.read_corpus
    params: [sources.corpus, sentence_encoder]
    deps:
      - .kegcl/fingerprints/read_corpus.json
      - data/checked
      - ${sources.corpus}
    outs: [data/corpus]

  ground:
    cmd: python -m stages.ground
    params: [dataset, ground]
    deps:
      - .kegcl/fingerprints/ground.json
      - data/questions.parquet
      - data/graph
    outs: [data/groundings.parquet]
    metrics:
      - metrics/ground.json: {cache: false}

  describe:
    cmd: python -m stages.describe
    params: [dataset, describe, ground.spacy_pipeline, sentence_encoder,
             wiktionary_api.enabled, wiktionary_api.url]
    deps:
      - .kegcl/fingerprints/describe.json
      - data/questions.parquet
      - data/graph
      - data/glossary.parquet
      - data/groundings.parquet
    outs:
      - data/descriptions.parquet
      - data/descriptions_without_concept.parquet
      - data/api_senses.parquet
    metrics:
      - metrics/describe.json: {cache: false}

  retrieve:
    cmd: python -m stages.retrieve
    params: [dataset, retrieve, sentence_encoder]
    deps:
      - .kegcl/fingerprints/retrieve.json
      - data/questions.parquet
      - data/graph
      - data/groundings.parquet
      - data/glossary.parquet  # for retrieve.definitions
    outs: [data/subgraphs, data/sentence_encoder]
    metrics:
      - metrics/retrieve.json: {cache: false}

  search:
    cmd: python -m stages.search
    params: [context.sentences, context.min_sentence_score, ground, sentence_encoder]
    deps:
      - .kegcl/fingerprints/search.json
      - data/questions.parquet
      - data/graph
      - data/corpus
    outs: [data/sentences]
    metrics:
      - metrics/search.json: {cache: false}

  tokenize:
    cmd: python -m stages.tokenize
    params: [dataset, context, lm.name, lm.layout, retrieve.routes]
    deps:
      - .kegcl/fingerprints/tokenize.json
      - data/questions.parquet
      - data/descriptions.parquet
      - data/descriptions_without_concept.parquet
      - data/sentences
      # For context.facts.
      - data/graph
      - data/groundings.parquet
      - data/subgraphs
    outs:
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
    metrics:
      - metrics/tokenize.json: {cache: false}

  encode:
    cmd: python -m stages.encode
    params: [lm.name, lm.layout, lm.pooling, lm.frozen]
    deps:
      - .kegcl/fingerprints/encode.json
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
    outs: [data/context_vectors.safetensors]

  train:
    cmd: python -m stages.train
    params: [dataset, seed, lambda, lm, graph, scorer, augment, contrast, train,
             # The model records how its input was made.
             questions, knowledge, ground, sentence_encoder, retrieve, describe, context]
    deps:
      - .kegcl/fingerprints/train.json
      - data/questions.parquet
      - data/answers.parquet
      - data/contexts.parquet
      - data/context_vectors.safetensors
      - data/subgraphs
      - data/sentences
      # The model takes a copy of these, to answer new questions.
      - data/corpus
      - data/graph
      - data/glossary.parquet
      - data/api_senses.parquet
      - data/sentence_encoder
      - encoders
    outs: [data/model]
    plots:
      - metrics/train_curve.csv: {cache: false, x: step, y: loss, title: Training loss}
      - metrics/dev_curve.csv: {cache: false, x: epoch, y: dev_accuracy, title: Dev accuracy}
    metrics:
      - metrics/train.json: {cache: false}

  evaluate:
    cmd: python -m stages.evaluate
    params: [dataset]
    deps:
      - .kegcl/fingerprints/evaluate.json
      - data/questions.parquet
      - data/answers.parquet
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
      - data/context_vectors.safetensors
      - data/subgraphs
      - data/sentences
      - data/open_questions.parquet
      - data/model
      - encoders
    outs: [data/predictions.parquet]
    metrics:
      - metrics/eval.json: {cache: false}
      - metrics/baseline.json: {cache: false}
      # For `kegcl compare`. Under `outs`, a file kept in git would turn DVC's run cache off.
      - metrics/run.json: {cache: false}

plots:
  - Parts of the loss:
      x: step
      y:
        metrics/train_curve.csv: [cross_entropy, contrastive]
