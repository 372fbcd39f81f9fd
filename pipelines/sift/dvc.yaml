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
      - stages/_stage.py
      - stages/sift/download.py
      - kegcl/_checksums.py
      - kegcl/_downloads.py
      - kegcl/_http.py
      - kegcl/_notices.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/archives.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/sift/_download.py
      - kegcl/sift/_fields.py
      - kegcl/sift/glue.py
      - kegcl/sift/paths.py
      - kegcl/sift/tasks.py
    outs:
      - data/sift/raw: {cache: false, persist: true}

  read_task:
    wdir: ../..
    cmd: python -m stages.sift.read_task
    params:
      - pipelines/sift/params.yaml:
          [task, table, sources.task, sources.hans, sources.diagnostics]
    deps:
      - ${sources.task}
      - ${sources.hans}
      - ${sources.diagnostics}
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/read_task.py
      - kegcl/_notices.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/archives.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/labels.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/splits.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/sift/_fields.py
      - kegcl/sift/glue.py
      - kegcl/sift/own_tables.py
      - kegcl/sift/paths.py
      - kegcl/sift/tasks.py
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
      - ${sources.dm}
      - ${sources.syntax}
      - ${sources.gold_dm}
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/train_parser.py
      - kegcl/_checksums.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/records.py
      - kegcl/_reading/splits.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_conllu.py
      - kegcl/sift/_decoding.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_mrp.py
      - kegcl/sift/_parser_model.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_sdp.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/parse_files.py
      - kegcl/sift/parser.py
      - kegcl/sift/parser_scores.py
      - kegcl/sift/parser_training.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/finished.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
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
      - data/sift/examples
      - data/sift/parser
      - ${sources.parses}
      - stages/_stage.py
      - stages/sift/parse.py
      - kegcl/_checksums.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/records.py
      - kegcl/_reading/splits.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_conllu.py
      - kegcl/sift/_decoding.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_mrp.py
      - kegcl/sift/_parser_model.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_sdp.py
      - kegcl/sift/_spacy_trees.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/parse_files.py
      - kegcl/sift/parser.py
      - kegcl/sift/parses.py
      - kegcl/sift/parsing.py
      - kegcl/sift/paths.py
      - kegcl/sift/tasks.py
      - kegcl/training/_batches.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/finished.py
      - kegcl/training/history.py
      - kegcl/training/processes.py
    outs:
      - data/sift/parses: {cache: false}

  train:
    wdir: ../..
    cmd: python -m stages.sift.train
    params:
      - pipelines/sift/params.yaml:
          [task, model, seed, table, parsing, lm, graph, train]
    deps:
      - data/sift/examples
      - data/sift/parser
      - data/sift/parses
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/train.py
      - kegcl/_checksums.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/nn/_features.py
      - kegcl/nn/_padding.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/cross_attention.py
      - kegcl/nn/graph.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/nn/rgcn.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_batches.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_metrics.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/labeler.py
      - kegcl/sift/model.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/tasks.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/curves.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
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
      - data/sift/examples
      - data/sift/parses
      - data/sift/model
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/evaluate.py
      - kegcl/_checksums.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_stored_encoders.py
      - kegcl/_table_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/nn/_features.py
      - kegcl/nn/_padding.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/cross_attention.py
      - kegcl/nn/graph.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/nn/rgcn.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_batches.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_metrics.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/labeler.py
      - kegcl/sift/model.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/predictions.py
      - kegcl/sift/tasks.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
      - kegcl/training/statistics.py
    outs:
      - data/sift/predictions: {cache: false}
    metrics:
      - metrics/sift/eval.json: {cache: false}

  hans:
    wdir: ../..
    cmd: python -m stages.sift.hans
    deps:
      - data/sift/predictions
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/hans.py
      - kegcl/_checksums.py
      - kegcl/_downloads.py
      - kegcl/_http.py
      - kegcl/_markdown.py
      - kegcl/_notices.py
      - kegcl/_progress.py
      - kegcl/_table_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/archives.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/sift/_download.py
      - kegcl/sift/_fields.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_metrics.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/analyses.py
      - kegcl/sift/glue.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/predictions.py
      - kegcl/sift/tasks.py
    outs:
      - metrics/sift/hans.md: {cache: false}
      - metrics/sift/hans.json: {cache: false}

  diagnostics:
    wdir: ../..
    cmd: python -m stages.sift.diagnostics
    params:
      - pipelines/sift/params.yaml:
          [task]
    deps:
      - data/sift/predictions
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/diagnostics.py
      - kegcl/_checksums.py
      - kegcl/_downloads.py
      - kegcl/_http.py
      - kegcl/_markdown.py
      - kegcl/_notices.py
      - kegcl/_progress.py
      - kegcl/_table_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/archives.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/sift/_download.py
      - kegcl/sift/_fields.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_metrics.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/analyses.py
      - kegcl/sift/glue.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/predictions.py
      - kegcl/sift/tasks.py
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
      - data/sift/examples
      - data/sift/parses
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/efficiency.py
      - kegcl/_checksums.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/nn/_features.py
      - kegcl/nn/_padding.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/cross_attention.py
      - kegcl/nn/graph.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/nn/rgcn.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_batches.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_metrics.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/efficiency.py
      - kegcl/sift/efficiency_plot.py
      - kegcl/sift/labeler.py
      - kegcl/sift/model.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/tasks.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/finished.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
      - kegcl/training/statistics.py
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
      - ${sources.dm}
      - ${sources.syntax}
      - stages/_stage.py
      - stages/sift/_results.py
      - stages/sift/probe.py
      - kegcl/_checksums.py
      - kegcl/_markdown.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/records.py
      - kegcl/_reading/splits.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/biaffine.py
      - kegcl/nn/text_encoder.py
      - kegcl/sift/_conllu.py
      - kegcl/sift/_decoding.py
      - kegcl/sift/_headers.py
      - kegcl/sift/_mrp.py
      - kegcl/sift/_parser_model.py
      - kegcl/sift/_pieces.py
      - kegcl/sift/_sdp.py
      - kegcl/sift/_stored.py
      - kegcl/sift/_tokenization.py
      - kegcl/sift/parse_files.py
      - kegcl/sift/parser.py
      - kegcl/sift/parser_intervals.py
      - kegcl/sift/parser_scores.py
      - kegcl/sift/parser_training.py
      - kegcl/sift/parses.py
      - kegcl/sift/paths.py
      - kegcl/sift/probing.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/finished.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
    outs:
      - metrics/sift/probe.md: {cache: false}
      - metrics/sift/probe.json: {cache: false}
