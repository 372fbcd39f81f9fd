"""The bodies of requests and replies. Their descriptions are the text of the API's page."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

MOST_QUESTIONS, MOST_EDITS = 64, 20

_Facts = Annotated[list[tuple[str, str, str]], Field(max_length=MOST_EDITS)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Asked(_Request):
    """One question."""

    question: str = Field(examples=["What is cheese made of?"])
    choices: list[str] | None = Field(
        None, description="From 2 to 100. Without any, the graph offers them."
    )
    concept: str | None = Field(None, description="The word to define for the question.")
    passage: str | None = Field(None, description="Text to read before the question.")
    remove: _Facts = Field(
        [], description="Facts to do without, for this question alone, as [head, relation, tail]."
    )
    add: _Facts = Field([], description="Facts to add likewise, after those were removed.")


class Many(_Request):
    """Several questions. A bad one gets a fault in its place, and the others are answered."""

    questions: list[SkipValidation[Asked]] = Field(description=f"{MOST_QUESTIONS} at most.")


class ToExplain(Asked):
    """One question, to be explained."""

    paths: int = Field(3, ge=0, le=20, description="The most paths to give for a choice.")


class Topic(_Request):
    """A text to find facts for."""

    text: str
    count: int = Field(10, ge=1, le=1000, description="The most to give.")


class Choice(BaseModel):
    """A choice with its score."""

    index: int = Field(description="Its position, from 0.")
    label: str
    text: str
    score: float
    probability: float


class Answered(BaseModel):
    """The reply to one question."""

    answer: Choice = Field(description="The likeliest choice.")
    choices: list[Choice]


class Fault(BaseModel):
    """Why a request or a question was refused."""

    error: str


class Answers(BaseModel):
    """The reply to several questions."""

    answers: list[Answered | Fault] = Field(description="In the order of the questions.")


class FoundFact(BaseModel):
    """A fact of the graph as words, or a sentence of the corpus."""

    text: str
    score: float
    source: str | None = Field(description="Its file, and for a sentence its line.")


class FoundFacts(BaseModel):
    """The facts for a text."""

    facts: list[FoundFact] = Field(description="The most relevant first.")


class Health(BaseModel):
    """The state of the server."""

    status: str
    waiting: int = Field(description="How many questions are in the queue.")
