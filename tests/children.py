"""Runs the command in other processes, forked from one that has done the slow imports."""

import multiprocessing
import os
import socket
import sys

import torch

from nutgraf import summarizing
from nutgraf.cli import main
from nutgraf.training.learner import Learner

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["nutgraf.training", "nutgraf.evaluation", "nutgraf.cli", "gensim.models"])


def _run(arguments, log, environment, signal_at):
    os.environ.update(environment)
    torch.set_num_threads(1)
    sys.stdout = sys.stderr = log.open("a", buffering=1)
    summarizing._CHUNK_ROWS = 7
    if signal_at:
        _signal_in_call(*signal_at)
    sys.exit(main(list(map(str, arguments))))


def _signal_in_call(where, number, signal):
    owner, name = {"step": (Learner, "step"), "rename": (os, "replace"), "chunk": (summarizing.Summarizer, "results")}[
        where
    ]
    original, calls = getattr(owner, name), []

    def counted(*arguments):
        calls.append(None)
        if len(calls) == number:
            os.kill(os.getpid(), signal)
        return original(*arguments)

    setattr(owner, name, counted)


def run_command(arguments, log, processes=1, signal_at=None):
    """The exit codes. `signal_at` is a kind of call, its number, and the signal that the process gets there."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "OMP_NUM_THREADS": "1"}
    group |= dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(processes))
    ranks = [group | dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank)) for rank in range(processes)]
    children = [
        _context.Process(target=_run, args=(arguments, log, rank if processes > 1 else {}, signal_at), daemon=True)
        for rank in ranks
    ]
    for child in children:
        child.start()
    for child in children:
        child.join(300)
    return [child.exitcode for child in children]


def training_arguments(architecture, file, encoder, settings):
    family = ["--encoder", encoder] if architecture == "topic-graph" else []
    chosen = [f"--set={name}={value}" for name, value in settings.items()]
    return ["train", "--train", file, "--architecture", architecture, "--device", "cpu", *family, *chosen]
