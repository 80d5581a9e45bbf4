"""Runs cases in worker processes, so that a crash or an endless run costs only its own case."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from .cases import Case, Family
from .questions import QUESTIONS, Answer

#: Processor seconds for one case. Unlike the wall clock, they do not depend on the machine's load.
TIME_LIMIT = 180
CRASHED, TOO_SLOW, REFUSED = "crashed", "too slow", "refused"
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


@dataclass(frozen=True)
class Outcome:
    """What came of one question about one case. `truth` is None where it is one for each point."""

    group: str
    family: str
    case: str
    description: str
    question: str
    truth: Any
    answer: Answer
    failure: str = ""
    message: str = ""
    seconds: float = 0.0
    part: str = ""


def answers(case: Case) -> Iterator[dict[str, Any]]:
    """For each of the case's questions in turn, the fields of `Outcome` that the run decides."""
    import variscope

    @cache
    def study() -> Any:
        data = case.data() if callable(case.data) else case.data
        return variscope.analyse(data, projective=case.projective)

    for question, truth in case.truth.items():
        start = time.process_time()
        try:
            fields = {"answer": QUESTIONS[question](study(), truth)}
        except Exception as error:
            failure = REFUSED if isinstance(error, variscope.InputError) else CRASHED
            fields = {"failure": failure, "message": f"{type(error).__name__}: {error}"}
        yield fields | {"seconds": time.process_time() - start}


def _serve(pipe: Connection, number: int, limit: float) -> None:
    if CORES:
        # Variscope starts a thread for each core that it may use. The parent's id staggers runs.
        os.sched_setaffinity(0, {CORES[(os.getppid() + number) % len(CORES)]})
    # The degree's last-resort deadline reads this clock, and must not fire on a busy machine.
    time.monotonic = time.process_time
    while True:
        case = pipe.recv()
        # This timer's signal ends the process, even inside compiled code.
        signal.setitimer(signal.ITIMER_PROF, limit)
        for fields in answers(case):
            pipe.send(fields)


class Worker:
    """A process with one thread, started again whenever a case ends it."""

    def __init__(self, number: int, limit: float = TIME_LIMIT) -> None:
        self._arguments = number, limit
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(far_end, *self._arguments), daemon=True
        )
        self._process.start()
        far_end.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def run(self, family: Family, case: Case) -> list[Outcome]:
        self._pipe.send(case)
        outcomes, ending = [], {}
        for question, truth in case.truth.items():
            try:
                fields = ending or self._pipe.recv()
            except EOFError:
                fields = ending = self._ending()
                self._start()
            about = family.group, family.name, case.name, case.description, question
            shown = None if isinstance(truth, np.ndarray) else np.asarray(truth).tolist()
            outcomes.append(replace(Outcome(*about, shown, Answer(), part=family.part), **fields))
        return outcomes

    def _ending(self) -> dict[str, Any]:
        self._process.join()
        if self._process.exitcode == -signal.SIGPROF:
            return {"failure": TOO_SLOW}
        return {"failure": CRASHED, "message": f"exit code {self._process.exitcode}"}


def run(cases: Iterable[tuple[Family, Case]], workers: int) -> list[Outcome]:
    """The outcomes, in the order of the cases. A case is made only when a worker is free for it."""
    waiting, lock = enumerate(cases), threading.Lock()
    done: dict[int, list[Outcome]] = {}

    def take() -> tuple[int, tuple[Family, Case]] | None:
        with lock:
            return next(waiting, None)

    def work(number: int) -> None:
        worker = Worker(number)
        try:
            for place, (family, case) in iter(take, None):
                done[place] = worker.run(family, case)
        finally:
            worker.stop()

    with ThreadPoolExecutor(workers) as pool:
        try:
            list(pool.map(work, range(workers)))
        finally:
            # After Ctrl-C, this keeps the threads from going through the remaining cases.
            waiting = enumerate(())
    return [outcome for place in sorted(done) for outcome in done[place]]
