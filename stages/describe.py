"""Define each question's key concept and each choice."""

from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.words import WordSplitter
from kegcl.params import Params
from kegcl.qa.describer import Describer, sense_sources
from kegcl.qa.descriptions import description_metrics, save_descriptions
from kegcl.qa.groundings import load_groundings
from kegcl.qa.questions import load_questions
from stages import _stage


def main(params: Params) -> None:
    sense_encoder = None
    if params.describe.sense == "closest":
        from kegcl.knowledge.sentences import SentenceEncoder

        sense_encoder = SentenceEncoder(params.sentence_encoder.name)
    describer = Describer(
        KnowledgeGraph.load(_stage.GRAPH),
        sense_sources(_stage.GLOSSARY, params.wiktionary_api),
        WordSplitter(params.ground.spacy_pipeline),
        use_question_concept=params.describe.use_question_concept,
        sense_encoder=sense_encoder,
    )
    descriptions = describer.describe(
        load_questions(_stage.QUESTIONS), load_groundings(_stage.GROUNDINGS)
    )
    save_descriptions(_stage.DESCRIPTIONS, descriptions)
    _stage.write_metrics("describe", params, description_metrics(descriptions))


if __name__ == "__main__":
    _stage.run(main)
