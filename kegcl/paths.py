"""Where the pipeline keeps its files, from a project's top folder."""

from pathlib import Path

# Where the files are that `kegcl init` copies: in the wheel, or else in the checkout.
_IN_WHEEL = Path(__file__).parent / "_project/files"
_SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[1]

QUESTIONS = Path("data/questions.parquet")
ANSWERS = Path("data/answers.parquet")
OPEN_QUESTIONS = Path("data/open_questions.parquet")
GRAPH = Path("data/graph")
GLOSSARY = Path("data/glossary.parquet")
CORPUS = Path("data/corpus")
SENTENCES = Path("data/sentences")
GROUNDINGS = Path("data/groundings.parquet")
SUBGRAPHS = Path("data/subgraphs")
DESCRIPTIONS = Path("data/descriptions.parquet")
API_SENSES = Path("data/api_senses.parquet")
SENTENCE_ENCODER = Path("data/sentence_encoder")
CONTEXTS = Path("data/contexts.parquet")
# Of the dev questions as a user would ask them, with no `question_concept`.
DESCRIPTIONS_WITHOUT_CONCEPT = Path("data/descriptions_without_concept.parquet")
CONTEXTS_WITHOUT_CONCEPT = Path("data/contexts_without_concept.parquet")
CONTEXT_VECTORS = Path("data/context_vectors.safetensors")
MODEL = Path("data/model")
PREDICTIONS = Path("data/predictions.parquet")
METRICS = Path("metrics")
TRAIN_CURVE = METRICS / "train_curve.csv"
DEV_CURVE = METRICS / "dev_curve.csv"
RUN_RECORD = METRICS / "run.json"
