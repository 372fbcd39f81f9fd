# Each stage depends on exactly the code that it imports, less the checks of parameters, which
# change no output. tests/test_layout.py holds it to that.
stages:
  download:
    cmd: python -m stages.download
    params: [dataset, sources, download]
    deps:
      - stages/_stage.py
      - stages/download.py
      - kegcl/_checksums.py
      - kegcl/_downloads.py
      - kegcl/_http.py
      - kegcl/_official_files.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/lines.py
    outs:
      # KEGCL_CACHE holds the downloads. DVC must not cache or clear this folder, or it would
      # delete files that a user put there.
      - data/raw: {cache: false, persist: true}
      # It never changes. The readers depend on it only so that the checks come before them.
      - data/checked

  read_questions:
    cmd: python -m stages.read_questions
    params: [dataset, sources.questions, questions]
    deps:
      - data/checked
      - ${sources.questions}
      - stages/_stage.py
      - stages/read_questions.py
      - kegcl/_notices.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/archives.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/splits.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/qa/_answer_keys.py
      - kegcl/qa/_choices.py
      - kegcl/qa/_question_fields.py
      - kegcl/qa/datasets.py
      - kegcl/qa/question_files.py
      - kegcl/qa/questions.py
    outs:
      - data/questions.parquet
      - data/answers.parquet
    metrics:
      - metrics/questions.json: {cache: false}

  read_graph:
    cmd: python -m stages.read_graph
    params: [sources.conceptnet, knowledge]
    deps:
      - data/checked
      - ${sources.conceptnet}
      - stages/_stage.py
      - stages/read_graph.py
      - kegcl/_notices.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/knowledge/_dump_layout.py
      - kegcl/knowledge/_function_words.py
      - kegcl/knowledge/_graph_columns.py
      - kegcl/knowledge/_graph_names.py
      - kegcl/knowledge/_lexicon.py
      - kegcl/knowledge/_tokens.py
      - kegcl/knowledge/conceptnet.py
      - kegcl/knowledge/graph.py
      - kegcl/knowledge/graph_sources.py
      - kegcl/knowledge/graph_tables.py
      - kegcl/knowledge/terms.py
    outs:
      - data/graph

  read_glossary:
    cmd: python -m stages.read_glossary
    params: [sources.wiktionary, knowledge]
    deps:
      - data/checked
      - ${sources.wiktionary}
      - stages/_stage.py
      - stages/read_glossary.py
      - kegcl/_notices.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/ragged.py
      - kegcl/_reading/delimited.py
      - kegcl/_reading/json_files.py
      - kegcl/_reading/layout.py
      - kegcl/_reading/lines.py
      - kegcl/_reading/parquet_files.py
      - kegcl/_reading/records.py
      - kegcl/_reading/tables.py
      - kegcl/_reading/workbooks.py
      - kegcl/knowledge/glossary.py
      - kegcl/knowledge/glossary_sources.py
      - kegcl/knowledge/glossary_tables.py
      - kegcl/knowledge/terms.py
      - kegcl/knowledge/wiktionary.py
    outs:
      - data/glossary.parquet

  ground:
    cmd: python -m stages.ground
    params: [dataset, ground]
    deps:
      - data/questions.parquet
      - data/graph
      - stages/_stage.py
      - stages/ground.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/knowledge/_function_words.py
      - kegcl/knowledge/_lexicon.py
      - kegcl/knowledge/_tokens.py
      - kegcl/knowledge/graph.py
      - kegcl/knowledge/grounding.py
      - kegcl/knowledge/mentions.py
      - kegcl/knowledge/terms.py
      - kegcl/knowledge/words.py
      - kegcl/qa/groundings.py
      - kegcl/qa/questions.py
    outs:
      - data/groundings.parquet
    metrics:
      - metrics/ground.json: {cache: false}

  describe:
    cmd: python -m stages.describe
    params: [dataset, describe, ground.spacy_pipeline, sentence_encoder,
             wiktionary_api.enabled, wiktionary_api.url]
    deps:
      - data/questions.parquet
      - data/graph
      - data/glossary.parquet
      - data/groundings.parquet
      - stages/_stage.py
      - stages/describe.py
      - kegcl/_checksums.py
      - kegcl/_http.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_progress.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/_reading/records.py
      - kegcl/knowledge/_function_words.py
      - kegcl/knowledge/_lexicon.py
      - kegcl/knowledge/_parts_of_speech.py
      - kegcl/knowledge/_sense_choice.py
      - kegcl/knowledge/definitions.py
      - kegcl/knowledge/glossary.py
      - kegcl/knowledge/graph.py
      - kegcl/knowledge/mentions.py
      - kegcl/knowledge/sentences.py
      - kegcl/knowledge/terms.py
      - kegcl/knowledge/wiktionary_api.py
      - kegcl/knowledge/words.py
      - kegcl/qa/describer.py
      - kegcl/qa/descriptions.py
      - kegcl/qa/groundings.py
      - kegcl/qa/questions.py
    outs:
      - data/descriptions.parquet
      - data/descriptions_without_concept.parquet
      - data/api_senses.parquet
    metrics:
      - metrics/describe.json: {cache: false}

  tokenize:
    cmd: python -m stages.tokenize
    params: [dataset, context, lm.name]
    deps:
      - data/questions.parquet
      - data/descriptions.parquet
      - data/descriptions_without_concept.parquet
      - stages/_stage.py
      - stages/tokenize.py
      - kegcl/_notices.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/qa/context_builder.py
      - kegcl/qa/contexts.py
      - kegcl/qa/descriptions.py
      - kegcl/qa/questions.py
    outs:
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
    metrics:
      - metrics/tokenize.json: {cache: false}

  retrieve:
    cmd: python -m stages.retrieve
    params: [dataset, retrieve, sentence_encoder]
    deps:
      - data/questions.parquet
      - data/graph
      - data/groundings.parquet
      - stages/_stage.py
      - stages/retrieve.py
      - kegcl/_compiling.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_progress.py
      - kegcl/_spool.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/knowledge/_kernels.py
      - kegcl/knowledge/concept_vectors.py
      - kegcl/knowledge/graph.py
      - kegcl/knowledge/mentions.py
      - kegcl/knowledge/retrieval.py
      - kegcl/knowledge/sentences.py
      - kegcl/knowledge/terms.py
      - kegcl/qa/groundings.py
      - kegcl/qa/hints.py
      - kegcl/qa/questions.py
      - kegcl/qa/retrieval.py
      - kegcl/qa/subgraphs.py
    outs:
      - data/subgraphs
      - data/sentence_encoder
    metrics:
      - metrics/retrieve.json: {cache: false}

  encode:
    cmd: python -m stages.encode
    params: [lm.name, lm.pooling, lm.frozen]
    deps:
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
      - stages/_stage.py
      - stages/encode.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_progress.py
      - kegcl/artifacts.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/nn/text_encoder.py
      - kegcl/qa/context_encoding.py
      - kegcl/qa/context_vectors.py
      - kegcl/qa/contexts.py
    outs:
      - data/context_vectors.safetensors

  train:
    cmd: python -m stages.train
    params: [dataset, seed, lambda, lm, graph, scorer, augment, contrast, train,
             # The model records how its input was made.
             questions, knowledge, ground, sentence_encoder, retrieve, describe, context]
    deps:
      - data/questions.parquet
      - data/answers.parquet
      - data/contexts.parquet
      - data/context_vectors.safetensors
      - data/subgraphs
      # The model takes a copy of these, to answer new questions.
      - data/graph
      - data/glossary.parquet
      - data/api_senses.parquet
      - data/sentence_encoder
      - encoders
      - stages/_examples.py
      - stages/_stage.py
      - stages/train.py
      - kegcl/_checksums.py
      - kegcl/_compiling.py
      - kegcl/_notices.py
      - kegcl/_prefetch.py
      - kegcl/_progress.py
      - kegcl/_source_files.py
      - kegcl/_spool.py
      - kegcl/_stored_encoders.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/pretrained.py
      - kegcl/ragged.py
      - kegcl/knowledge/concept_vectors.py
      - kegcl/nn/_additive_attention.py
      - kegcl/nn/_compiled_attention.py
      - kegcl/nn/_features.py
      - kegcl/nn/_gathering.py
      - kegcl/nn/_padding.py
      - kegcl/nn/_propagation.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/_vector_rows.py
      - kegcl/nn/attention.py
      - kegcl/nn/augmentation.py
      - kegcl/nn/contrastive.py
      - kegcl/nn/dot_product_attention.py
      - kegcl/nn/edge_counts.py
      - kegcl/nn/encoders.py
      - kegcl/nn/fusion.py
      - kegcl/nn/gat.py
      - kegcl/nn/gcn.py
      - kegcl/nn/graph.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/nn/rgcn.py
      - kegcl/nn/scattering.py
      - kegcl/nn/scorer.py
      - kegcl/nn/star.py
      - kegcl/nn/text_encoder.py
      - kegcl/nn/transformer.py
      - kegcl/qa/_own_encoders.py
      - kegcl/qa/batches.py
      - kegcl/qa/context_vectors.py
      - kegcl/qa/contexts.py
      - kegcl/qa/evaluation.py
      - kegcl/qa/examples.py
      - kegcl/qa/model.py
      - kegcl/qa/model_folder.py
      - kegcl/qa/model_header.py
      - kegcl/qa/questions.py
      - kegcl/qa/reasoner.py
      - kegcl/qa/subgraphs.py
      - kegcl/qa/training.py
      - kegcl/training/_batches.py
      - kegcl/training/_faults.py
      - kegcl/training/_stepper.py
      - kegcl/training/_torchrun.py
      - kegcl/training/checkpoints.py
      - kegcl/training/curves.py
      - kegcl/training/history.py
      - kegcl/training/loop.py
      - kegcl/training/processes.py
      - kegcl/training/statistics.py
    outs:
      - data/model
    plots:
      - metrics/train_curve.csv: {cache: false, x: step, y: loss, title: Training loss}
      - metrics/dev_curve.csv: {cache: false, x: epoch, y: dev_accuracy, title: Dev accuracy}
    metrics:
      - metrics/train.json: {cache: false}

  evaluate:
    cmd: python -m stages.evaluate
    params: [dataset]
    deps:
      - data/questions.parquet
      - data/answers.parquet
      - data/contexts.parquet
      - data/contexts_without_concept.parquet
      - data/context_vectors.safetensors
      - data/subgraphs
      - data/model
      - encoders
      - stages/_examples.py
      - stages/_stage.py
      - stages/evaluate.py
      - kegcl/_checksums.py
      - kegcl/_compiling.py
      - kegcl/_notices.py
      - kegcl/_onednn.py
      - kegcl/_progress.py
      - kegcl/_spool.py
      - kegcl/_stored_encoders.py
      - kegcl/_table_files.py
      - kegcl/artifacts.py
      - kegcl/cache.py
      - kegcl/errors.py
      - kegcl/hardware.py
      - kegcl/paths.py
      - kegcl/ragged.py
      - kegcl/knowledge/concept_vectors.py
      - kegcl/nn/_additive_attention.py
      - kegcl/nn/_compiled_attention.py
      - kegcl/nn/_features.py
      - kegcl/nn/_gathering.py
      - kegcl/nn/_padding.py
      - kegcl/nn/_propagation.py
      - kegcl/nn/_segments.py
      - kegcl/nn/_sparse.py
      - kegcl/nn/_vector_rows.py
      - kegcl/nn/attention.py
      - kegcl/nn/augmentation.py
      - kegcl/nn/contrastive.py
      - kegcl/nn/dot_product_attention.py
      - kegcl/nn/edge_counts.py
      - kegcl/nn/encoders.py
      - kegcl/nn/fusion.py
      - kegcl/nn/gat.py
      - kegcl/nn/gcn.py
      - kegcl/nn/graph.py
      - kegcl/nn/layer.py
      - kegcl/nn/readout.py
      - kegcl/nn/rgcn.py
      - kegcl/nn/scattering.py
      - kegcl/nn/scorer.py
      - kegcl/nn/star.py
      - kegcl/nn/text_encoder.py
      - kegcl/nn/transformer.py
      - kegcl/qa/_own_encoders.py
      - kegcl/qa/batches.py
      - kegcl/qa/context_vectors.py
      - kegcl/qa/contexts.py
      - kegcl/qa/evaluation.py
      - kegcl/qa/examples.py
      - kegcl/qa/model.py
      - kegcl/qa/model_folder.py
      - kegcl/qa/model_header.py
      - kegcl/qa/prediction_files.py
      - kegcl/qa/questions.py
      - kegcl/qa/reasoner.py
      - kegcl/qa/run_records.py
      - kegcl/qa/subgraphs.py
      - kegcl/training/_batches.py
      - kegcl/training/_torchrun.py
      - kegcl/training/processes.py
      - kegcl/training/statistics.py
    outs:
      - data/predictions.parquet
    metrics:
      - metrics/eval.json: {cache: false}
      # For `kegcl compare`. Under `outs`, a file kept in git would turn DVC's run cache off.
      - metrics/run.json: {cache: false}

plots:
  - Parts of the loss:
      x: step
      y:
        metrics/train_curve.csv: [cross_entropy, contrastive]
