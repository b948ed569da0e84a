import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import srsly
from filelock import FileLock
from helpers import SAMPLE, TRAIN, messages, python

from spacy_biaffine.cli.main import run
from spacy_biaffine.io.saved_tokenizer import BUNDLED

LINES = (SAMPLE / "text.txt").read_text(encoding="utf-8").splitlines()
SMALL_SHARDS = "--shard-size", "4000"


def parts(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.glob("part-*"))}


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def start(stack, *arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A folder of texts, and the shards that one process makes of it."""
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(60):
        path = folder / "texts" / str(number % 3) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join([f"Bài số {number}", *filter(None, LINES)]), encoding="utf-8")
    assert run(["parse", str(folder / "texts"), "-o", f"{folder}/out/", *SMALL_SHARDS]) == 0
    return folder / "texts", parts(folder / "out")


def test_shards_add_up_to_the_single_file(corpus, cli):
    texts, expected = corpus
    whole = cli("parse", texts)
    assert len(expected) > 20 and b"".join(expected.values()).decode() == whole
    assert whole.count("# newdoc id = ") == 60 and not cli.errors


def test_a_killed_run_of_two_processes_continues(corpus, cli, tmp_path):
    texts, expected = corpus
    arguments = "parse", texts, "-o", tmp_path, *SMALL_SHARDS
    with ExitStack() as stack:
        process = start(stack, "spacy_biaffine", *arguments, "--n-process", 2)
        wait_for((tmp_path / "part-000003.conllu").exists)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert len(workers) >= 2 and len(parts(tmp_path)) < len(expected)
    wait_for(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))
    (tmp_path / "part-000001.conllu").write_text("cut short")
    stamp = (tmp_path / "part-000002.conllu").stat().st_mtime_ns
    cli(*arguments)
    assert parts(tmp_path) == expected and not list(tmp_path.rglob("*.part"))
    assert (tmp_path / "part-000002.conllu").stat().st_mtime_ns == stamp
    cli(*arguments)
    assert f"{len(expected)} shards, {len(expected)} of them from an earlier run" in cli.errors


def test_changes_are_noticed(cli, tmp_path):
    (text := tmp_path / "a.txt").write_text("Chim bay.")
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    arguments = "parse", text, "--model", model, "-o", f"{tmp_path}/out/"
    cli(*arguments)
    assert "the options changed" in cli(*arguments, "--format", "json", fails=True)
    text.write_text("Chim bay!")
    assert "the input changed" in cli(*arguments, fails=True)
    text.write_text("Chim bay.")
    saved = srsly.read_msgpack(model / "tokenizer")
    srsly.write_msgpack(model / "tokenizer", saved | {"words": ["chim bay"]})
    assert "the model changed" in cli(*arguments, fails=True)


def test_bad_records_are_set_aside(tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    records = [b'{"text": "a"}', b"{oops", b'{"text": "\xff"}', b'{"text": "b"}']
    records.insert(3, json.dumps({"text": "a " * 600_000}).encode())
    (folder / "a.jsonl").write_bytes(b"\n".join(records))
    (folder / "b.pdf").write_bytes(b"%PDF-1.4")
    blocks = TRAIN.read_text(encoding="utf-8").split("\n\n")[:3]
    blocks[1] = blocks[1].replace("\t", " ", 1)
    (folder / "c.conllu").write_text("\n\n".join(blocks), encoding="utf-8")
    for _ in range(2):
        assert run(["parse", str(folder), "-o", f"{folder}/out/", "--format", "json"]) == 3
        assert "4 sentences" in (summary := capsys.readouterr().err) and "set aside: 5" in summary
    lines = [
        line for file in folder.glob("out/rejected/*") for line in file.read_bytes().splitlines()
    ]
    reasons = {
        r["reason"].removeprefix(f"{folder}/").split(": ")[0]: r for r in map(json.loads, lines)
    }
    assert {"a.jsonl:2", "a.jsonl:3", "a.jsonl:4", "b.pdf"} < set(reasons)
    assert reasons["a.jsonl:2"]["content"] == "{oops"


def test_a_workers_error_is_one_line(tmp_path):
    arguments = "parse", TRAIN, "--n-process", 2, "--model", "vi_nothing"
    result = python("-m", "spacy_biaffine", *arguments, check=False)
    assert result.returncode == 1 and result.stderr.count(b"\n") == 1


def test_dask_gives_the_same_output_though_a_worker_is_killed(corpus, tmp_path):
    from distributed import Client

    texts, expected = corpus
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    shared = "--scheduler-file", tmp_path / "scheduler.json"
    with ExitStack() as stack:
        start(stack, "dask", "scheduler", *local, "--port", 0, *shared)
        options = "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path
        workers = [start(stack, "dask", "worker", *local, *options, *shared) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(shared[1]), timeout=120))
        client.wait_for_workers(2, timeout=120)
        options = "-o", f"{tmp_path}/out/", "--scheduler", client.scheduler.address, *SMALL_SHARDS
        process = start(stack, "spacy_biaffine", "parse", texts, *options)
        wait_for((tmp_path / "out/part-000001.conllu").exists)
        workers[0].kill()
        assert process.poll() is None
        assert process.wait(240) == 0 and len(client.nthreads()) == 1
    assert parts(tmp_path / "out") == expected


def test_the_main_process_leaves_loading_torch_to_its_workers(tmp_path):
    # Otherwise the workers could not be forked, and would all start one import later.
    code = (
        "import sys; from spacy_biaffine.cli.main import run\n"
        "if __name__ == '__main__': print(run(sys.argv[1:]), 'torch' in sys.modules)"
    )
    options = "--output", tmp_path, "--n-process", "2"
    assert python("-c", code, "parse", SAMPLE / "text.txt", *options).stdout.split() == [
        b"0",
        b"False",
    ]


def test_a_folder_continues_under_another_spelling_and_refuses_a_second_run(
    cli, model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name in "ab":
        Path("in", name).write_text("Chim bay.")
    options = "--model", model, "--shard-size", 1
    cli("parse", "in", "-o", "out/", *options)
    expected = parts(tmp_path / "out")
    Path("out/part-000001.conllu").unlink()
    with FileLock("out/.job/identity.lock"):
        assert "another run" in cli("parse", "in", "-o", "out/", *options, fails=True)
    cli("parse", tmp_path / "in", "-o", tmp_path / "out", *options)
    assert parts(tmp_path / "out") == expected and "1 of them from an earlier run" in cli.errors


def test_a_lost_scheduler_is_one_line(corpus, tmp_path):
    from distributed import Client

    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    shared = "--scheduler-file", tmp_path / "scheduler.json"
    with ExitStack() as stack:
        scheduler = start(stack, "dask", "scheduler", *local, "--port", 0, *shared)
        start(stack, "dask", "worker", *local, "--no-nanny", "--local-directory", tmp_path, *shared)
        with Client(scheduler_file=str(shared[1]), timeout=120) as client:
            client.wait_for_workers(1, timeout=120)
            options = (
                "-o",
                f"{tmp_path}/out/",
                "--scheduler",
                client.scheduler.address,
                *SMALL_SHARDS,
            )
        with ThreadPoolExecutor() as pool:
            arguments = "-m", "spacy_biaffine", "parse", *[corpus[0]] * 5, *options
            result = pool.submit(python, *arguments, check=False, timeout=240)
            wait_for((tmp_path / "out/part-000001.conllu").exists)
            scheduler.kill()
    errors = "".join(f"{line}\n" for line in messages(result.result().stderr))
    assert result.result().returncode == 1 and errors.count("\n") == 1 and "Lost the Dask" in errors
