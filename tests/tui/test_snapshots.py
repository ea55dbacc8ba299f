"""Whole screens, as text. `UPDATE_SNAPSHOTS=1 pytest tests/tui` writes them anew."""

import os
import threading
import time
from pathlib import Path

import pytest

SNAPSHOTS = Path(__file__).with_name("snapshots").absolute()
TEXT = "The dog swims. We fish. A quokka sees the fish."


def assert_snapshot(user, name):
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(user.screen, "utf-8")
    assert user.screen == path.read_text("utf-8")


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """Each batch takes a millisecond."""
    clock = threading.local()

    def thread_time():
        clock.now = getattr(clock, "now", 0) + 0.001
        return clock.now

    monkeypatch.setattr(time, "thread_time", thread_time)


async def test_the_table(run):
    async with run(TEXT) as user:
        # The inspector's reasons are the engines' own words, and are tested with them.
        await user.press("v", "d")
        await user.answer("c", "NN")
        await user.sees("q Quit")
        assert_snapshot(user, "table")


async def test_the_race_and_its_errors(run):
    async with run(gold="gold.slash") as user:
        await user.press("f")
        await user.sees("finished")
        await user.sees("q Quit")
        assert_snapshot(user, "race")
        await user.press("3", "e")
        await user.sees("q Quit")
        assert_snapshot(user, "errors")


async def test_no_color_leaves_out_every_colour(run, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with run(TEXT) as user:
        styles = {it.style for strip in user.app.screen._compositor.render_strips() for it in strip}
        colours = {it for style in filter(None, styles) for it in (style.color, style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
        assert any(style and style.reverse for style in styles)
