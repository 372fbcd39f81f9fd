# `dvc repro pipelines/sift/dvc.yaml`. DVC caches the model, and kegcl's cache keeps parsers and parses.
# Until the first run, dvc.lock gives the model a placeholder, or `dvc pull` and `dvc checkout` would fail.
# Only eval.json is a DVC metric, since more would flood the main pipeline's `dvc metrics show`.
stages:
  download:
    wdir: ../..
    cmd: python -m stages.sift.download
    params:
      - pipelines/sift/params.yaml:
          [task, model, sources, parsing.by, analyses.probe, download]
    deps:
      - .kegcl/fingerprints/sift/download.json
    outs:
      - data/sift/raw: {cache: false, persist: true}

  read_task:
    wdir: ../..
    cmd: python -m stages.sift.read_task
    params:
      - pipelines/sift/params.yaml:
          [task, table, sources.task, sources.hans, sources.diagnostics]
    deps:
      - .kegcl/fingerprints/sift/read_task.json
      - ${sources.task}
      - ${sources.hans}
      - ${sources.diagnostics}
    outs:
      - data/sift/examples: {cache: false}
      - metrics/sift/examples.json: {cache: false}

  train_parser:
    wdir: ../..
    cmd: python -m stages.sift.train_parser
    params:
      - pipelines/sift/params.yaml:
          [model, parsing.by, parser, sources.dm, sources.syntax, sources.gold_dm]
    deps:
      - .kegcl/fingerprints/sift/train_parser.json
      - ${sources.dm}
      - ${sources.syntax}
      - ${sources.gold_dm}
    outs:
      - data/sift/parser: {cache: false}
      - metrics/sift/parser.json: {cache: false}

  parse:
    wdir: ../..
    cmd: python -m stages.sift.parse
    params:
      - pipelines/sift/params.yaml:
          [model, parsing, sources.parses]
    deps:
      - .kegcl/fingerprints/sift/parse.json
      - data/sift/examples
      - data/sift/parser
      - ${sources.parses}
    outs:
      - data/sift/parses: {cache: false}

  train:
    wdir: ../..
    cmd: python -m stages.sift.train
    params:
      - pipelines/sift/params.yaml:
          [task, model, seed, table, parsing, lm, graph, train]
    deps:
      - .kegcl/fingerprints/sift/train.json
      - data/sift/examples
      - data/sift/parser
      - data/sift/parses
    outs:
      - data/sift/model
      - metrics/sift/train_curve.csv: {cache: false}
      - metrics/sift/dev_curve.csv: {cache: false}
      - metrics/sift/train.json: {cache: false}

  evaluate:
    wdir: ../..
    cmd: python -m stages.sift.evaluate
    params:
      - pipelines/sift/params.yaml:
          [task]
    deps:
      - .kegcl/fingerprints/sift/evaluate.json
      - data/sift/examples
      - data/sift/parses
      - data/sift/model
    outs:
      - data/sift/predictions: {cache: false}
    metrics:
      - metrics/sift/eval.json: {cache: false}
      - metrics/sift/run.json: {cache: false}  # for `kegcl compare --sift`

  hans:
    wdir: ../..
    cmd: python -m stages.sift.hans
    params:
      - pipelines/sift/params.yaml:
          [sources.hans]
    deps:
      - .kegcl/fingerprints/sift/hans.json
      - data/sift/predictions
    outs:
      - metrics/sift/hans.md: {cache: false}
      - metrics/sift/hans.json: {cache: false}

  diagnostics:
    wdir: ../..
    cmd: python -m stages.sift.diagnostics
    params:
      - pipelines/sift/params.yaml:
          [task, sources.diagnostics]
    deps:
      - .kegcl/fingerprints/sift/diagnostics.json
      - data/sift/predictions
    outs:
      - metrics/sift/diagnostics.md: {cache: false}
      - metrics/sift/diagnostics.json: {cache: false}

  efficiency:
    wdir: ../..
    cmd: python -m stages.sift.efficiency
    params:
      - pipelines/sift/params.yaml:
          [model, lm, graph, train, analyses.sizes, analyses.seeds]
    deps:
      - .kegcl/fingerprints/sift/efficiency.json
      - data/sift/examples
      - data/sift/parses
    outs:
      - metrics/sift/efficiency.png: {cache: false}
      - metrics/sift/efficiency.json: {cache: false}

  probe:
    wdir: ../..
    cmd: python -m stages.sift.probe
    params:
      - pipelines/sift/params.yaml:
          [analyses.probe, parser, sources.dm, sources.syntax]
    deps:
      - .kegcl/fingerprints/sift/probe.json
      - ${sources.dm}
      - ${sources.syntax}
    outs:
      - metrics/sift/probe.md: {cache: false}
      - metrics/sift/probe.json: {cache: false}
