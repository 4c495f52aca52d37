"""Jobs that are killed, and jobs on two processes."""

import json
import subprocess
import sys
from signal import SIGKILL

import pytest
import torch
from children import run_command, training_arguments
from safetensors.torch import load_file
from samples import COMPLAINTS, REVIEWS, TINY_GRAPH, TINY_TYPED, templated_reviews, write_jsonl

from nutgraf.cli import main
from nutgraf.data.reading import Table

PAIRS = [*templated_reviews(30), *REVIEWS, *COMPLAINTS]


@pytest.fixture
def file(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", [{"id": f"{n:03}"} | pair._asdict() for n, pair in enumerate(PAIRS)])


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_a_killed_and_resumed_summarize_gives_every_row_once(file, tmp_path, name):
    command, log = ["summarize", "--input", file, "--output"], tmp_path / "log"
    assert run_command([*command, tmp_path / f"whole {name}"], log) == [0]
    for kill in [("chunk", 3), ("chunk", 2), ("rename", 1)]:
        assert run_command([*command, tmp_path / name, "--resume"], log, signal_at=(*kill, SIGKILL)) == [-SIGKILL]
        assert not (tmp_path / name).exists()
    for forgetful in ([], ["--resume", "--plain"]):
        assert run_command([*command, tmp_path / name, *forgetful], log) == [1]
    assert [run_command([*command, tmp_path / name, "--resume"], log) for _ in range(2)] == [[0], [0]]
    assert list(Table(tmp_path / name)) == list(Table(tmp_path / f"whole {name}"))
    assert all(said in log.read_text() for said in ("resuming from row 15", "options differ", "nothing to resume"))
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("architecture", ["rhtd", "topic-graph"])
def test_two_processes_train_as_one_does(tmp_path, encoder, architecture):
    quiet = {"mixed_precision": False, "batch_size": 7, "optimizer": "adagrad", "reinforce_share": 0.3}
    settings = quiet | (TINY_GRAPH if architecture == "topic-graph" else TINY_TYPED | {"type_noise": False})
    command = training_arguments(
        architecture, write_jsonl(tmp_path / "a.jsonl", templated_reviews(45)), encoder, settings
    )
    for processes in (1, 2):
        more = ["--max-steps", 12, "--output", tmp_path / str(processes)]
        assert run_command([*command, *more], tmp_path / f"{processes}.log", processes) == [0] * processes
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in "12")
    torch.testing.assert_close(one, two, atol=1e-5, rtol=1e-4)
    assert (tmp_path / "2.log").read_text().count(f"training {architecture}") == 1


def test_two_processes_give_the_same_scores(file, tmp_path):
    for processes in (1, 2):
        command = ["evaluate", "--test", file, "--json", "--device", "cpu"]
        assert run_command(command, tmp_path / str(processes), processes) == [0] * processes
    one, two = ([json.loads(line) for line in (tmp_path / name).open() if line[0] == "{"] for name in "12")
    assert len(PAIRS) % 2 and len(one) == 1 and one == two


def test_torchrun_gives_the_same_rows(file, tmp_path):
    command = ["summarize", "--device", "cpu", "--input", str(file), "--output"]
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    subprocess.run([sys.executable, *launcher, "-m", "nutgraf", *command, tmp_path / "two.csv"], check=True)
    assert main([*command, str(tmp_path / "one.csv")]) == 0
    assert (tmp_path / "one.csv").read_bytes() == (tmp_path / "two.csv").read_bytes()
