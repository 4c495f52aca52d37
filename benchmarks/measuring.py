"""What every case of the speed benchmark shares: its data, its clock and its count of arithmetic."""

import gzip
import json
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path
from unittest.mock import patch

import torch
from torch.utils.flop_counter import FlopCounterMode

WARM_UP_TEXTS = 16
CHINESE_SUMMARY_LENGTH = 20  # the titles' mean, for the models that are timed with a random decoder
_CORPORA = {
    "en": ["reviews-electronics/test", "reviews-electronics/train", "reviews-other/train"],
    "zh": ["complaints-zh/test", "complaints-zh/train"],
    "long en": ["long/reviews"],
    "long zh": ["long/complaints"],
}


@dataclass
class Setting:
    data: Path
    device: str
    parser: str
    scratch: Path

    def rows(self, corpus, count):
        """The corpus's first rows. It repeats if it has fewer."""
        lines = chain.from_iterable(gzip.open(self.data / f"{name}.jsonl.gz") for name in _CORPORA[corpus])  # noqa: SIM115
        return map(json.loads, islice(cycle(lines), count))

    def texts(self, corpus, count):
        """Texts to time, and a few more to warm up on."""
        texts = [row["text"] for row in self.rows(corpus, count + WARM_UP_TEXTS)]
        return texts[:count], texts[count:]

    def file(self, corpus, count):
        path = self.scratch / f"{corpus} {count}.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in self.rows(corpus, count))
        return path

    @property
    def best_dtype(self):
        from nutgraf.models.precision import has_fast_bfloat16

        return torch.bfloat16 if has_fast_bfloat16(self.device) else torch.float32


@dataclass
class Result:
    rate: float  # texts a second; for one at a time, one over the median latency
    flops: float = 0  # a text, in matrix products
    peak_megabytes: float = 0


def run_case(case, setting):
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    result = case(setting)
    result.peak_megabytes = result.peak_megabytes or peak_megabytes(resource.RUSAGE_SELF)
    return result


def peak_megabytes(who):
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def time_texts(summarize, texts, warm_up, one_at_a_time=False, counts_flops=True):
    """Times one pass over the texts. `summarize` takes a list."""
    summarize(warm_up)
    if one_at_a_time:
        return Result(1 / statistics.median(seconds(summarize, [text]) for text in texts))
    rate = len(texts) / seconds(summarize, texts)
    sample = texts[:4000] if rate > 100 else texts[:8]
    return Result(rate, count_flops(summarize, sample) / len(sample) if counts_flops else 0)


def time_python(*arguments):
    """The median of three runs of a new interpreter."""
    runs = [
        seconds(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)) for _ in range(3)
    ]
    return Result(1 / statistics.median(runs), peak_megabytes=peak_megabytes(resource.RUSAGE_CHILDREN))


def count_flops(function, *arguments):
    """torch's counter, taught the CPU's fused LSTM and attention."""

    def lstm(inputs, input_weights, hidden_weights, *_, **__):
        return 2 * inputs[0] * inputs[1] * (input_weights.numel() + hidden_weights.numel())

    def attention(queries, keys, *_, **__):
        return 4 * queries.numel() * keys[-2]

    aten = torch.ops.aten
    fused = {
        aten.mkldnn_rnn_layer: lstm,
        aten.mkldnn_rnn_layer_backward: lambda *shapes, **_: 2 * lstm(*shapes),
        aten._scaled_dot_product_flash_attention_for_cpu: attention,
        aten._scaled_dot_product_flash_attention_for_cpu_backward: lambda _, *shapes, **__: 2 * attention(*shapes),
    }
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the counter does not see the pipeline's worker threads
    # In inference mode the counter takes an LSTM apart, and loses autocast on the way.
    with patch("torch.inference_mode", torch.no_grad), FlopCounterMode(display=False, custom_mapping=fused) as counter:
        function(*arguments)
    torch.set_num_threads(threads)
    return counter.get_total_flops()


def matrix_product_rate(setting):
    size = 2048 if setting.device == "cpu" else 8192
    matrix = torch.randn(size, size, dtype=setting.best_dtype, device=setting.device)
    return 2 * size**3 / min(seconds(torch.mm, matrix, matrix) for _ in range(10))


def in_sorted_batches(summarize, batch_size):
    """What a careful user of `generate` does to waste little on padding."""

    def run(texts):
        texts = sorted(texts, key=len)
        return [summarize(texts[start : start + batch_size]) for start in range(0, len(texts), batch_size)]

    return run


def generating(model, tokenizer, **options):
    def summarize(texts):
        inputs = tokenizer(texts, padding=True, truncation=True, return_tensors="pt", return_token_type_ids=False)
        ids = model.generate(**inputs.to(model.device), **options)
        return tokenizer.batch_decode(ids, skip_special_tokens=True)

    return summarize
