"""Trains each run once, keeps what it wrote, and scores that."""

import json
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from nutgraf.data.pairs import read_pairs
from nutgraf.data.staging import staged_file
from nutgraf.evaluation.scores import ROUGES, row_rouges
from nutgraf.evaluation.significance import paired_difference
from nutgraf.summarizing import summarize_texts
from nutgraf.training import train

AS_THE_PAPERS = {"grounded": False, "reads_marks": False, "patience": 1000}  # no run stops early
_ALL_THREADS = torch.get_num_threads()


class Unfinished(Exception):
    pass


@dataclass(frozen=True)
class Lab:
    data: Path
    work: Path
    parser: str

    def file(self, corpus, split):
        return self.data / corpus / f"{split}.jsonl.gz"

    @cache  # noqa: B019
    def pairs(self, corpus, split):
        return read_pairs([self.file(corpus, split)])

    def kept(self, name, compute, wait=True):
        """What `compute` gave the first time. Without `wait`, None while another copy of the script is at it."""
        path = self.work / f"{name}.json"
        try:
            with FileLock(f"{path}.lock", blocking=wait):
                if not path.exists():
                    torch.set_num_threads(1)
                    with staged_file(path, overwrite=False) as staged:
                        staged.write_text(json.dumps(compute()))
        except Timeout:
            return None
        return json.loads(path.read_text())

    def run(self, name, corpus, splits=("test",), all_cores=False, **options):
        """A training's record, with its processor time and its summaries of each split."""

        def compute():
            torch.set_num_threads(_ALL_THREADS if all_cores else 1)
            started, validation = time.process_time(), self.file(corpus, "validation")
            record = train(self.file(corpus, "train"), self.work / name, validation=validation, resume=True, **options)
            record["minutes"] = (time.process_time() - started) / 60
            return record | {f"{split} summaries": self.summaries(self.work / name, corpus, split) for split in splits}

        return self.kept(name, compute, wait=False)

    def summaries(self, model, corpus, split):
        return summarize_texts([pair.text for pair in self.pairs(corpus, split)], model)

    def rouges(self, corpus, split, *runs):
        """Each row's scores, as a mean over the runs' summaries."""
        references = [pair.summary for pair in self.pairs(corpus, split)]
        scores = [row_rouges(summaries, references) for summaries in runs]
        return {name: np.mean([one[name] for one in scores], 0) for name in ROUGES}


def require(runs):
    if any(run is None for run in runs):
        raise Unfinished("another copy of the script has not finished its run")


def means(rouges):
    return [f"{rouges[name].mean():.2f}" for name in ROUGES]


def difference(rouges, baseline):
    if rouges is baseline:
        return ""
    return "{:+.2f} [{:+.2f}, {:+.2f}]".format(*paired_difference(rouges["rouge1"], baseline["rouge1"]))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
