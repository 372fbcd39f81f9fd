"""Define each question's key concept and each choice."""

from dataclasses import replace

from kegcl import paths
from kegcl.knowledge.glossary import Glossary, RecordedSenses, write_glossary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.wiktionary_api import WiktionaryApi
from kegcl.knowledge.words import WordSplitter
from kegcl.params import Params
from kegcl.qa.describer import Describer
from kegcl.qa.descriptions import description_metrics, save_descriptions
from kegcl.qa.groundings import load_groundings
from kegcl.qa.questions import load_questions
from stages import _stage


def main(params: Params) -> None:
    sense_encoder = api = None
    if params.describe.sense != "first":
        from kegcl.knowledge.sentences import SentenceEncoder

        sense_encoder = SentenceEncoder(params.sentence_encoder.name)
    if params.wiktionary_api.enabled:
        api = RecordedSenses(WiktionaryApi(params.wiktionary_api))
    describer = Describer(
        KnowledgeGraph.load(paths.GRAPH),
        [Glossary(paths.GLOSSARY), *([api] if api else [])],
        WordSplitter(params.ground.spacy_pipeline),
        use_question_concept=params.describe.use_question_concept,
        sense_encoder=sense_encoder,
        in_context=params.describe.sense == "context",
    )
    questions, groundings = load_questions(paths.QUESTIONS), load_groundings(paths.GROUNDINGS)
    descriptions = describer.describe(questions, groundings)
    dev = [at for at, question in enumerate(questions) if question.split == "dev"]
    without_concept = describer.describe(
        [replace(questions[at], concept=None) for at in dev], [groundings[at] for at in dev]
    )
    save_descriptions(paths.DESCRIPTIONS, descriptions)
    save_descriptions(paths.DESCRIPTIONS_WITHOUT_CONCEPT, without_concept)
    write_glossary(paths.API_SENSES, api.senses if api else [])
    _stage.write_metrics("describe", params, description_metrics(descriptions))


if __name__ == "__main__":
    _stage.run(main)
