"""The hybrid model of Gupta et al. (2014): the store answers, and the web only what it lacks."""

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

from tagtui.corpora.keys_kernel import KeyIndex
from tagtui.corpora.strings import Strings
from tagtui.errors import counted
from tagtui.fallback.services import Failure, LimitReached, Service
from tagtui.fallback.settings import Fallbacks
from tagtui.fallback.stats import WebStats
from tagtui.fallback.store import Store, store_path

if TYPE_CHECKING:
    from tagtui.fallback.client import Client, Pace


class Web:
    """One run's use of the web. Threads may share it."""

    def __init__(self, settings: Fallbacks, stats: WebStats) -> None:
        self.settings = settings
        self._stats = stats
        self._store = Store(store_path(), settings.store_size, settings.eviction)
        self._clients: dict[object, Client] = {}
        self._pace: Pace | None = None
        self._left = KeyIndex()
        self._lock = Lock()
        self._has_told = False
        self._count()

    def answers(self, service: Service, queries: Sequence[str]) -> list[str | None]:
        """An answer to each of these distinct queries; None where there is none to be had."""
        if not queries:
            return []
        with self._lock:
            answers = self._store.get(service.scope, queries)
            misses = answers.count(None)
            self._stats.hits += len(queries) - misses
            self._stats.misses += misses
            if misses and not self._stats.stopped:
                pairs = list(zip(queries, answers, strict=True))
                fetched = self._fetch(service, [query for query, found in pairs if found is None])
                answers = [fetched.get(query, found) for query, found in pairs]
            self._count()
        return answers

    def left_to_guesser(self, words: Strings) -> None:
        with self._lock:
            self._left.add(words.keys())
            self._stats.words_left = len(self._left)

    def tell(self, message: str) -> None:
        if not self._has_told:
            self._has_told = True
            self.settings.warn(message)

    def close(self) -> None:
        # A request that is under way in another thread must not hold up the end of the program.
        if self._lock.acquire(blocking=False):
            self._store.close()
            self._lock.release()
        if left := self._stats.words_left:
            words = counted(left, "unknown word")
            self.settings.warn(f"{words} left to the guesser: {self._stats.stopped}.")

    def _fetch(self, service: Service, queries: list[str]) -> dict[str, str]:
        fetched: dict[str, str] = {}
        try:
            for answers in service.ask(self._client(service), queries):
                self._store.put(service.scope, answers)
                fetched |= answers
                self._count()
        except LimitReached:
            self._stats.stopped = f"--web-limit {self.settings.web_limit} was reached"
            if not self.settings.has_closing_line:
                self.settings.warn(f"{self._stats.stopped}. From now on only the store is asked.")
        except Failure as failure:
            self._stats.stopped = "the server failed"
            self.settings.warn(
                f"warning: {service.scope.server} {failure}. It is not asked again in this run."
            )
        return fetched

    def _client(self, service: Service) -> "Client":
        # Imported late: a run that the store answers whole needs no HTTP.
        from tagtui.fallback.client import Client, Pace

        scope, settings = service.scope, self.settings
        # One for every language: Wikimedia counts the requests to all its wikis together.
        self._pace = self._pace or Pace(scope.server, settings.web_rate, bool(settings.web_contact))
        if scope not in self._clients:
            self._clients[scope] = Client(service, settings, self._stats, self._pace)
        return self._clients[scope]

    def _count(self) -> None:
        stats, store = self._stats, self._store
        stats.size, stats.capacity, stats.evictions = store.size, store.capacity, store.evictions
