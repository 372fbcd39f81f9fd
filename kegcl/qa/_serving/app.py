"""The routes of `kegcl serve`."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kegcl.errors import KegclError, first_line
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._answering.as_json import explanation_json
from kegcl.qa._answering.knowledge import Knowledge
from kegcl.qa._answering.results import Answer, Explanation
from kegcl.qa._reading.typed_questions import typed_question
from kegcl.qa._reporting.pages import page_text, view
from kegcl.qa._serving import bodies
from kegcl.qa._serving.api_page import api_page, described
from kegcl.qa._serving.guard import Guard
from kegcl.qa._serving.work_queue import BusyError, Job, WorkQueue

_Body = TypeVar("_Body", bound=BaseModel)

_logger = logging.getLogger("kegcl")
_PAGE_HEADERS = {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


def new_app(answerer: Answerer, *, token: str | None, hosts: Collection[str]) -> FastAPI:
    queue = WorkQueue(answerer._answers_or_refusals)
    knowledge = Knowledge._of_held(answerer._knowledge)

    async def done(job: Job) -> Any:
        return await asyncio.wrap_future(queue.submit([job])[0])

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # So that the first client does not wait for indexes and compiled code.
        await done(partial(answerer.answer, "Is it ready?", ["yes", "no"]))
        yield
        queue.close()

    app = FastAPI(
        title="kegcl",
        version=version("kegcl"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        exception_handlers=dict.fromkeys(
            [HTTPException, KegclError, BusyError, ClientDisconnect], _refused
        ),
    )
    app.add_middleware(Guard, token=token, hosts=hosts)

    @app.post("/answer", **described([bodies.Asked, bodies.Many], bodies.Answered | bodies.Answers))
    async def answer(request: Request) -> Response:
        """Answer one question or several, with choices or without."""
        content = await _content(request)
        if not (isinstance(content, dict) and "questions" in content):
            return _reply(_answered(await done(_job(answerer, content))))
        if len(asked := _parsed(bodies.Many, content).questions) > bodies.MOST_QUESTIONS:
            raise HTTPException(413, f"send {bodies.MOST_QUESTIONS} questions at most")
        results, jobs = dict[int, Any](), dict[int, Job]()
        for at, each in enumerate(asked):
            try:
                jobs[at] = _job(answerer, each)
            except KegclError as error:
                results[at] = error
        futures = map(asyncio.wrap_future, queue.submit([*jobs.values()]))
        results.update(
            zip(jobs, await asyncio.gather(*futures, return_exceptions=True), strict=True)
        )
        return _reply({"answers": [_answered(results[at]) for at in range(len(asked))]})

    @app.post("/explain", **described([bodies.ToExplain], None))
    async def explain(request: Request) -> Response:
        """Answer one question, with the paths, sentences and definitions behind each choice.

        The reply has the fields of `kegcl ask --json`.
        """
        asked = _parsed(bodies.ToExplain, await _content(request))
        return _reply(await done(lambda: explanation_json(_explained(answerer, asked))))

    @app.post("/facts", **described([bodies.Topic], bodies.FoundFacts))
    async def facts(request: Request) -> Response:
        """List the facts and sentences that bear most on a text."""
        topic = _parsed(bodies.Topic, await _content(request))
        found = await done(partial(knowledge.facts, topic.text, topic.count))
        return _reply({"facts": list(map(vars, found))})

    @app.get("/health")
    async def health() -> bodies.Health:
        """Say that the server is up. It never waits for the model."""
        return bodies.Health(status="ok", waiting=len(queue))

    @app.post("/view", include_in_schema=False)
    async def for_the_page(request: Request) -> Response:
        asked = _parsed(bodies.ToExplain, await _content(request))
        relations = answerer._knowledge.graph._relation_words()
        found = await done(lambda: view(_explained(answerer, asked), None))
        return _reply(found | {"relations": relations})

    pages = {"/": page_text("ask", data=None, connects=True), "/docs": api_page(app)}
    for path, text in pages.items():
        app.add_route(path, partial(_page, text), include_in_schema=False)
    return app


async def _page(text: str, _: Request) -> Response:
    return HTMLResponse(text, headers=_PAGE_HEADERS)


async def _content(request: Request) -> Any:
    """Whatever its stated type, since `curl -d` calls JSON a form."""
    try:
        return json.loads(await request.body())
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON ({first_line(error)})") from None


def _parsed(kind: type[_Body], content: Any) -> _Body:
    if not isinstance(content, dict):
        raise KegclError('expected an object, such as {"question": "..."}')
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        raise KegclError(f"{'.'.join(map(str, fault['loc'])):.60}: {fault['msg']}") from None


def _job(answerer: Answerer, content: Any) -> Job:
    asked = _parsed(bodies.Asked, content)
    question = typed_question(asked.question, asked.choices, asked.concept, asked.passage)
    if asked.add or asked.remove:
        return lambda: _edited(answerer, asked).answer_many([question])[0]
    return replace(question, id="")  # a batch numbers its questions itself


def _explained(answerer: Answerer, asked: bodies.ToExplain) -> Explanation:
    return _edited(answerer, asked).explain(
        asked.question,
        asked.choices,
        concept=asked.concept,
        passage=asked.passage,
        paths=asked.paths,
    )


def _edited(answerer: Answerer, asked: bodies.Asked) -> Answerer:
    """A copy, which shares the weights. An edit replaces its knowledge and changes no other's."""
    own = copy(answerer)
    for fact in asked.remove:
        own.remove_fact(*fact)
    for fact in asked.add:
        own.add_fact(*fact)
    return own


def _answered(result: Answer | BaseException) -> dict[str, Any]:
    if isinstance(result, KegclError):
        return {"error": str(result)}
    if isinstance(result, BaseException):
        _logger.error("a question failed", exc_info=result)
        return {"error": "the server failed on this question"}
    question = result.question
    rows = zip(question.labels, question.choices, result.scores, result.probabilities, strict=True)
    choices = [
        {"index": at, "label": label, "text": text, "score": score, "probability": probability}
        for at, (label, text, score, probability) in enumerate(rows)
    ]
    return {"answer": choices[result.index], "choices": choices}


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _reply({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, BusyError):
        return _reply({"error": "the queue is full; try again"}, 503, {"Retry-After": "1"})
    return _reply({"error": str(error)}, 422)


def _reply(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, since a message may quote half of a surrogate pair."""
    return Response(json.dumps(content), status, headers, "application/json")
