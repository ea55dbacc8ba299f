"""`tagtui tag` as a Unix filter."""

import os
import select
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix pipes and signals")

# Generous, since the machine may be busy: these tests tell an answer from none.
PATIENCE = 30


def reply(process, text, ending=b"\n\n"):
    """The answer to some text, with standard input left open."""
    process.stdin.write(text)
    answer = b""
    while not answer.endswith(ending):
        assert select.select([process.stdout], [], [], PATIENCE)[0], answer
        more = process.stdout.read(1 << 16)
        assert more
        answer += more
    return answer


def feed_for_ever(process, text):
    def feed():
        with suppress(OSError, ValueError):
            while True:
                process.stdin.write(text)

    threading.Thread(target=feed, daemon=True).start()


@pytest.mark.parametrize(
    ("options", "text", "ending"),
    [
        ("", b"The kettle boils.\n\n", b".\n\n"),
        ("", b"The kettle boils.\n", b".\n\n"),
        ("-j 2", b"The kettle boils.\n\n", b".\n\n"),
        ("-f lines", b"The kettle boils\n", b"boils\n\n"),
        ("-f tokens", b"The kettle boils\n", b"boils\n\n"),
        ("-f vrt", b"<s>\nThe\nkettle\nboils\n</s>\n", b"boils\n</s>\n"),
        ("-f xml", b"<p>The kettle boils</p>", b"boils\n</s>\n</p>\n"),
        ("-f jsonl", b'{"text": "The kettle boils"}\n', b'"boils"}]}]}\n'),
        ("-f conllu", b"1\tYes" + b"\t_" * 8 + b"\n\n", b"\t_\n\n"),
    ],
)
def test_a_sentence_is_answered_as_soon_as_it_is_complete(command, options, text, ending):
    process = command("-c", "token", *options.split())
    assert reply(process, text, ending).count(b"\n") <= 7


def test_it_serves_as_a_co_process(command):
    process = command("tag", "-f", "columns")
    (answer,) = {reply(process, b"Rain\nfell\n.\n\n") for _ in range(1000)}
    assert [row.split(b"\t")[0] for row in answer.splitlines()] == [b"Rain", b"fell", b".", b""]
    assert process.communicate(timeout=PATIENCE) == (b"", b"") and process.returncode == 0


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("stop", "status"), [("closed pipe", 141), ("Ctrl-C", 130)])
def test_it_ends_quietly(command, jobs, stop, status):
    process = command("tag", "-j", jobs, start_new_session=True)
    feed_for_ever(process, b"Boats float.\n\n" * 1000)
    assert process.stdout.readline() == b"Boats\tNNS\n"
    if stop == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
        process.stdout.read()
    process.stdout.close()
    assert process.wait(PATIENCE) == status
    assert process.stderr.read() == b""


def test_a_dead_worker_fails_the_run(command):
    process = command("tag", "-j", "2")
    feed_for_ever(process, b"Boats float.\n\n" * 1000)
    process.stdout.readline()
    os.kill(process.children()[0], signal.SIGKILL)
    process.stdout.read()
    assert process.wait(PATIENCE) == 1
    assert process.stderr.read().startswith(b"tagtui: a worker process died")


def test_workers_change_no_byte_even_up_to_a_fault(cli, command, prose, tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(30)]
    for number, path in enumerate(paths):
        path.write_text(prose(number, 150_000 if number == 9 else 30))
    paths[-2].write_bytes(b"Fine.\n\n\xff")
    options = "-c", "token,tag,lemma,prob,start,sent,file", *paths
    output, errors = command("tag", "-j", "3", *options).communicate()
    alone = cli("tag", *options)
    assert (output, errors) == (alone.stdout_bytes, alone.stderr_bytes)
    assert output.rsplit(b"\n", 4)[1].startswith(b"Fine\t") and b"28.txt:3" in errors


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message(command):
    with Path("/dev/full").open("wb") as full:
        process = command("tag", stdout=full)
    assert process.communicate(b"Hi.")[1] == b"tagtui: No space left on device\n"
    assert process.returncode == 1


def test_the_locale_changes_nothing(cli, command, tmp_path):
    (path := tmp_path / "żółw.txt").write_bytes(text := "Żółw śpi.\n".encode())
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output, errors = command("tag", "-m", "pl", "-", path, env=plain).communicate(text)
    expected = cli("tag", "-m", "pl", input=text).stdout_bytes
    assert (output, errors) == (2 * expected, b"") and expected.startswith("Żółw\t".encode())


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory from /proc")
def test_an_endless_line_streams_in_flat_memory(command):
    process = command("tag")
    feed_for_ever(process, b"the mill turns and " * 10_000)
    rows, peaks = 0, []
    for wanted in (200_000, 2_000_000):
        while rows < wanted:
            rows += process.stdout.read(1 << 20).count(b"\n")
        status = Path(f"/proc/{process.pid}/status").read_text()
        peaks.append(int(status.partition("VmHWM:")[2].split()[0]))
    assert peaks[1] - peaks[0] < 50_000


@pytest.mark.parametrize(
    ("arguments", "label"), [("tag", b"Tagging"), ("convert -o o", b"Convert")]
)
def test_progress_is_shown_on_a_terminal(command, tmp_path, arguments, label):
    (tmp_path / "large.txt").write_text("Boats float.\n\n" + " " * (5 << 20))
    ours, theirs = os.openpty()
    terminal = os.environ | {"TERM": "xterm"}
    process = command(*arguments.split(), "large.txt", stderr=theirs, cwd=tmp_path, env=terminal)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", 0) as screen:
        while more := screen.read(4096):
            shown += more
    assert label in shown and b"100%" in shown
    assert b"\x1b" not in process.stdout.read()
