"""One thread that uses the model, and answers in one batch the questions that are waiting."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import Any

from kegcl.qa._data.questions import Question

#: A question, which may share a batch, or any other work, which is done alone.
Job = Question | Callable[[], Any]


class BusyError(Exception):
    """The queue has no room."""


class WorkQueue:
    """Nothing waits for a batch to fill. A batch is whatever came while the last one ran.

    `answer_many` may return an exception in the place of one answer.
    """

    def __init__(
        self,
        answer_many: Callable[[list[Question]], Sequence[Any]],
        *,
        batch_size: int = 32,
        room: int = 256,
    ) -> None:
        self._answer_many, self._batch_size, self._room = answer_many, batch_size, room
        self._waiting: deque[tuple[Job, Future[Any]]] = deque()
        self._lock, self._thread = Lock(), ThreadPoolExecutor(1)

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, jobs: Sequence[Job]) -> list[Future[Any]]:
        """All of them, or none."""
        futures = [Future[Any]() for _ in jobs]
        with self._lock:
            if len(self._waiting) + len(jobs) > self._room:
                raise BusyError
            self._waiting += zip(jobs, futures, strict=True)
        self._thread.submit(self._drain)
        return futures

    def close(self) -> None:
        """After the work that it has taken."""
        self._thread.shutdown()

    def _drain(self) -> None:
        while self._waiting:
            with self._lock:
                taken = [self._waiting.popleft()]
                while (
                    self._waiting
                    and len(taken) < self._batch_size
                    and all(isinstance(job, Question) for job, _ in (taken[0], self._waiting[0]))
                ):
                    taken.append(self._waiting.popleft())
            if wanted := [each for each in taken if each[1].set_running_or_notify_cancel()]:
                self._run(wanted)

    def _run(self, taken: list[tuple[Job, Future[Any]]]) -> None:
        """A batch that fails is halved, until the fault is with the one job that has it."""
        jobs: list[Any] = [job for job, _ in taken]
        try:
            results = self._answer_many(jobs) if isinstance(jobs[0], Question) else [jobs[0]()]
        except Exception as error:
            if len(taken) == 1:
                taken[0][1].set_exception(error)
                return
        else:
            for (_, future), result in zip(taken, results, strict=True):
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)
            return
        self._run(taken[: len(taken) // 2])
        self._run(taken[len(taken) // 2 :])
