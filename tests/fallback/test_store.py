import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtui.errors import TagtuiError
from tagtui.fallback import store as stores
from tagtui.fallback.store import HALF_LIFE, Scope, Store

SCOPE = Scope("en", "wiktionary", "server")


class Reference:
    """Keeps the time of every use, and scans them all to evict."""

    def __init__(self, capacity, policy):
        self.capacity, self.policy = capacity, policy
        self.uses, self.clock = {}, 0

    def use(self, key):
        if key not in self.uses and len(self.uses) == self.capacity:
            del self.uses[min(self.uses, key=self.worth)]
        self.clock += 1
        self.uses.setdefault(key, []).append(self.clock)

    def worth(self, key):
        uses = self.uses[key]
        faded = sum(0.5 ** ((self.clock - use) / (HALF_LIFE * self.capacity)) for use in uses)
        return {"lru": 0, "lfu": len(uses), "lrfu": faded}[self.policy], uses[-1]


@pytest.mark.parametrize("policy", ["lru", "lfu", "lrfu"])
@settings(max_examples=25)
@given(
    capacity=st.integers(1, 5),
    batches=st.lists(st.lists(st.sampled_from("abcdefgh"), unique=True), min_size=20, max_size=60),
)
def test_eviction_matches_a_naive_reference(policy, capacity, batches):
    reference = Reference(capacity, policy)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Store(Path(folder, "store"), capacity, policy)) as store,
    ):
        for batch in batches:
            hits = [key for key in batch if key in reference.uses]
            misses = [key for key in batch if key not in hits]
            assert store.get(SCOPE, batch) == [key * 2 if key in hits else None for key in batch]
            if misses:
                store.put(SCOPE, {key: key * 2 for key in misses})
            for key in hits + misses:
                reference.use(key)
        counts = {entry.query: entry.frequency for entry in store.entries()}
        assert counts == {key: len(uses) for key, uses in reference.uses.items()}


@pytest.mark.parametrize(
    ("policy", "kept"), [("lru", [False, False]), ("lfu", [True, True]), ("lrfu", [True, False])]
)
def test_lrfu_keeps_a_frequent_answer_through_a_scan_but_not_for_ever(tmp_path, policy, kept):
    store = Store(tmp_path / "store", 2, policy)
    store.put(SCOPE, {"frequent": ""})
    for _ in range(5):
        store.get(SCOPE, ["frequent"])
    for scan, expected in zip((range(4), range(4, 200)), kept, strict=True):
        store.put(SCOPE, {str(number): "" for number in scan})
        assert ("frequent" in {entry.query for entry in store.entries()}) == expected


def test_only_an_explicit_size_shrinks_the_store(tmp_path, monkeypatch):
    monkeypatch.setattr(stores, "STORE_SIZE", 3)
    Store(tmp_path / "store", 10).put(SCOPE, dict.fromkeys("abcdefgh", ""))
    assert Store(tmp_path / "store").size == 8
    assert [entry.query for entry in Store(tmp_path / "store", 2).entries()] == ["h", "g"]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "new")) as database:
        database.execute("PRAGMA user_version = 9")
    (tmp_path / "bad").write_text("not a database, but someone's notes" * 9)
    for name, cause in (("new", "too new"), ("bad", "damaged")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(TagtuiError, match=cause):
            Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


WRITER = """
import pathlib, random, sys
from tagtui.fallback.store import Scope, Store
store, draw = Store(pathlib.Path(sys.argv[1]), 50), random.Random(sys.argv[2])
scope, told = Scope("en", "wiktionary", "server"), False
while True:
    keys = [str(number) for number in draw.sample(range(200), 20)]
    assert all(answer in (None, key * 9) for key, answer in zip(keys, store.get(scope, keys)))
    store.put(scope, {key: key * 9 for key in keys})
    if not told:
        told = not print(flush=True)
"""


def test_processes_share_it_and_may_be_killed(tmp_path):
    path, draw = tmp_path / "store", random.Random(0)
    for _ in range(2):
        command = [sys.executable, "-c", WRITER, path]
        writers = [subprocess.Popen([*command, seed], stdout=subprocess.PIPE) for seed in "abc"]
        for writer in writers:
            with writer:
                writer.stdout.readline()
                time.sleep(draw.uniform(0.02, 0.1))
                alive = writer.poll() is None
                writer.kill()
            assert alive
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        with closing(Store(path, 50)) as store:
            entries = list(store.entries())
            assert len(entries) == store.size == 50
            assert all(entry.answer == entry.query * 9 for entry in entries)
