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
      - .kegcl/fingerprints/citation/download.json
    outs:
      - data/citation/raw: {cache: false, persist: true}

  nodes:
    wdir: ../..
    cmd: python -m stages.citation.nodes
    params:
      - pipelines/citation/params.yaml:
          [datasets, normalize_features, sources, tables, models, seeds, gcn, gat, gat_on_pubmed]
    deps:
      - .kegcl/fingerprints/citation/nodes.json
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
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
      - .kegcl/fingerprints/citation/links.json
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
    outs:
      - metrics/citation/links.json: {cache: false}

  draw:
    wdir: ../..
    cmd: python -m stages.citation.draw
    params:
      - pipelines/citation/params.yaml:
          [datasets, normalize_features, sources, tables, drawn, gcn, gat, gat_on_pubmed]
    deps:
      - .kegcl/fingerprints/citation/draw.json
      - ${sources.planetoid}
      - ${sources.nodes}
      - ${sources.edges}
    outs:
      - data/citation/predictions: {cache: false, persist: true}
      - metrics/citation/hidden.png: {cache: false}
