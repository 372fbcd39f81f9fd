# `dvc repro pipelines/citation/dvc.yaml`. DVC caches none of the outputs, so that `dvc pull` and
# `dvc checkout` work in a project that has never run this.
# Results are plain outputs, or they would flood the main pipeline's `dvc metrics show`.
stages:
  download:
    wdir: ../..
    cmd: python -m stages.citation.download
    params:
      - pipelines/citation/params.yaml:
          [datasets, sources.planetoid, download]
    deps:
      - stages/_stage.py
      - stages/citation/download.py
      - kegcl/_checksums.py
      - kegcl/_downloads.py
      - kegcl/_http.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/lines.py
      - kegcl/citation/_download.py
      - kegcl/citation/network.py
      - kegcl/citation/planetoid.py
    outs:
      - data/citation/raw: {cache: false, persist: true}

  nodes:
    wdir: ../..
    cmd: python -m stages.citation.nodes
    params:
      - pipelines/citation/params.yaml:
          [datasets, normalize_features, sources, tables, models, seeds, gcn, gat, gat_on_pubmed]
    deps:
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
      - stages/_stage.py
      - stages/citation/nodes.py
      - kegcl/_checksums.py
      - kegcl/_compiling.py
      - kegcl/_markdown.py
      - kegcl/_notices.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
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
      - kegcl/citation/_inputs.py
      - kegcl/citation/_own_tables.py
      - kegcl/citation/datasets.py
      - kegcl/citation/models.py
      - kegcl/citation/network.py
      - kegcl/citation/nodes.py
      - kegcl/citation/planetoid.py
      - kegcl/citation/studies.py
      - kegcl/citation/table.py
      - kegcl/nn/_additive_attention.py
      - kegcl/nn/_compiled_attention.py
      - kegcl/nn/_features.py
      - kegcl/nn/_propagation.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/_vector_rows.py
      - kegcl/nn/gat.py
      - kegcl/nn/gcn.py
      - kegcl/nn/graph.py
      - kegcl/nn/heads.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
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
      - metrics/citation/dev.json: {cache: false}
      - metrics/citation/table.md: {cache: false}
      - metrics/citation.json: {cache: false}

  links:
    wdir: ../..
    cmd: python -m stages.citation.links
    params:
      - pipelines/citation/params.yaml:
          [datasets, normalize_features, sources, tables, seeds, links]
    deps:
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
      - stages/_stage.py
      - stages/citation/links.py
      - kegcl/_checksums.py
      - kegcl/_compiling.py
      - kegcl/_notices.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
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
      - kegcl/citation/_inputs.py
      - kegcl/citation/_own_tables.py
      - kegcl/citation/datasets.py
      - kegcl/citation/links.py
      - kegcl/citation/models.py
      - kegcl/citation/network.py
      - kegcl/citation/planetoid.py
      - kegcl/citation/studies.py
      - kegcl/nn/_additive_attention.py
      - kegcl/nn/_compiled_attention.py
      - kegcl/nn/_features.py
      - kegcl/nn/_propagation.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/_vector_rows.py
      - kegcl/nn/gat.py
      - kegcl/nn/gcn.py
      - kegcl/nn/graph.py
      - kegcl/nn/heads.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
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
      - metrics/citation/links.json: {cache: false}

  draw:
    wdir: ../..
    cmd: python -m stages.citation.draw
    params:
      - pipelines/citation/params.yaml:
          [datasets, normalize_features, sources, tables, drawn, gcn, gat, gat_on_pubmed]
    deps:
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
      - stages/_stage.py
      - stages/citation/draw.py
      - kegcl/_compiling.py
      - kegcl/_notices.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/ragged.py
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
      - kegcl/citation/_inputs.py
      - kegcl/citation/_own_tables.py
      - kegcl/citation/datasets.py
      - kegcl/citation/drawing.py
      - kegcl/citation/models.py
      - kegcl/citation/network.py
      - kegcl/citation/nodes.py
      - kegcl/citation/planetoid.py
      - kegcl/citation/predictions.py
      - kegcl/nn/_additive_attention.py
      - kegcl/nn/_compiled_attention.py
      - kegcl/nn/_features.py
      - kegcl/nn/_propagation.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/_vector_rows.py
      - kegcl/nn/gat.py
      - kegcl/nn/gcn.py
      - kegcl/nn/graph.py
      - kegcl/nn/heads.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
    outs:
      - data/citation/predictions: {cache: false, persist: true}
      - metrics/citation/hidden.png: {cache: false}
