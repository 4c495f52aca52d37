import errno
import math
import random
from itertools import count
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGTERM

import pytest
from children import run_command, training_arguments
from samples import TINY_GRAPH, TINY_TYPED, templated_reviews, write_jsonl
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from nutgraf.cli import main
from nutgraf.loading import load_model
from nutgraf.training.learner import Learner

NOISY = {"dropout": 0.2, "batch_size": 8, "reinforce_share": 0.4, "validations": 3, "max_summary_words": 4}


@pytest.fixture
def command(tmp_path, encoder):
    file = write_jsonl(tmp_path / "train.jsonl", templated_reviews(60))

    def command(output, *more, architecture="htd"):
        settings = (TINY_GRAPH if architecture == "topic-graph" else TINY_TYPED) | NOISY
        arguments = training_arguments(architecture, file, encoder, settings)
        return list(map(str, [*arguments, "--max-steps", 20, "--save-steps", 3, "--output", tmp_path / output, *more]))

    return command


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("architecture", ["htd", "rhtd", "topic-graph"])
def test_a_run_that_is_killed_again_and_again_ends_with_the_same_weights(command, tmp_path, architecture):
    """Before the first save, in the middle of saves, and in every stage."""
    log, chance = tmp_path / "log", random.Random(architecture)
    assert run_command(command("unbroken", architecture=architecture), log) == [0]
    again = command("broken", "--resume", architecture=architecture)
    kills = [("step", 2), ("rename", chance.randint(40, 70)), ("step", 8), ("step", chance.randint(4, 6)), ("step", 4)]
    for kill in kills:
        assert run_command(again, log, signal_at=(*kill, SIGKILL)) == [-SIGKILL]
        assert not (tmp_path / "broken/config.json").exists()
    assert run_command(again, log) == [0]
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken")
    assert all(f"resuming from step {step}\n" in log.read_text() for step in (0, 15))
    assert not (tmp_path / "broken/unfinished").exists()


@pytest.mark.parametrize("signal", [SIGINT, SIGTERM])
def test_a_signal_saves_the_step_that_it_came_in(command, tmp_path, capsys, signal):
    assert run_command(command("model"), tmp_path / "log", signal_at=("step", 5, signal)) == [128 + signal]
    assert main(command("model")) == 1 and "pass --resume" in capsys.readouterr().err
    assert main(command("model", "--resume", "--seed", 1)) == 1 and "had another seed" in capsys.readouterr().err
    assert main(command("model", "--resume")) == 0 and "resuming from step 5\n" in capsys.readouterr().err
    assert main(command("model", "--resume")) == 0 and "which was the last" in capsys.readouterr().err


@pytest.mark.parametrize("cause", ["no longer finite", "No space left"])
def test_a_failure_is_named_and_leaves_the_last_good_checkpoint(command, tmp_path, monkeypatch, capsys, cause):
    step, numbers = Learner.step, count()

    def full_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    def failing_step(learner, rate):
        number = next(numbers)
        if number == 7 and cause == "No space left":
            monkeypatch.setattr(Path, "write_bytes", full_disk)
        return step(learner, math.inf if number == 7 and cause == "no longer finite" else rate)

    monkeypatch.setattr(Learner, "step", failing_step)
    assert main(command("model")) == 1 and cause in capsys.readouterr().err
    monkeypatch.undo()
    assert load_model(tmp_path / "model/unfinished")[0].config.architecture == "htd"
    assert main(command("model", "--resume")) == 0 and "resuming from step 6\n" in capsys.readouterr().err


def test_tensorboard_gets_the_losses(command, tmp_path):
    assert main(command("model", "--log-with", "tensorboard")) == 0
    events = EventAccumulator(str(tmp_path / "model/logs")).Reload()
    assert len(events.Scalars("htd/loss")) == 20 and events.Scalars("htd/validation_loss")[-1].step == 20
