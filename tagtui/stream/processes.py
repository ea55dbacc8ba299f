"""Worker processes on this machine.

Each has a pipe of its own, so its death is seen as the end of that pipe, and ours by it. The
standard `ProcessPoolExecutor` shares one, and hangs if a worker dies while it is answering.
"""

import multiprocessing
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from tagtui.errors import WorkerError
from tagtui.stream.pool import Pool


@contextmanager
def local_workers(shared: object, count: int) -> Iterator[Pool]:
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    idle: SimpleQueue[Connection] = SimpleQueue()
    processes = []
    callers = ThreadPoolExecutor(count)

    def call(work: Callable[[Any, Any], Any], item: object) -> Any:
        pipe = idle.get()
        try:
            pipe.send((work, item))
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise WorkerError(
                "a worker process died, so the job is not complete. "
                "If memory ran out, run it again with fewer --jobs."
            ) from None
        finally:
            idle.put(pipe)
        if error:
            raise error
        return result

    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(shared, theirs, ours), daemon=True)
            process.start()
            theirs.close()
            processes.append(process)
            idle.put(ours)
        yield Pool(lambda work, item: callers.submit(call, work, item).result, count)
    finally:
        callers.shutdown(wait=False, cancel_futures=True)
        for process in processes:
            process.terminate()
        for process in processes:
            process.join()
        callers.shutdown()


def _serve(shared: object, pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    # Ctrl-C is the parent's to handle. Leaving by an exception removes a half-written file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with suppress(EOFError, OSError):
        while True:
            work, item = pipe.recv()
            try:
                answer = work(shared, item), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send((None, error))
            else:
                pipe.send(answer)
