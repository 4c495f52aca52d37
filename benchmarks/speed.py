"""Times nutgraf and its peers in one run, text in to text out, and prints the tables of docs/performance.md.

    pip install -e ".[bench]"
    python benchmarks/speed.py DATA [--device cuda] [--only WORD...] [--parser NAME_OR_DIR]

DATA holds reviews-electronics, reviews-other and complaints-zh (each with train.jsonl.gz and, but for reviews-other,
test.jsonl.gz), and long (reviews.jsonl.gz, complaints.jsonl.gz). Each case runs in a new process, on texts that its
warm-up did not see.
"""

import argparse
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import ours
import peers
from measuring import Setting, matrix_product_rate, run_case

CASES = {
    "CTranslate2": partial(peers.ctranslate2, count=500),
    "CTranslate2, 100 texts": partial(peers.ctranslate2, count=100),
    "CTranslate2, long": partial(peers.ctranslate2, count=40, corpus="long en"),
    "CTranslate2, one at a time": partial(peers.ctranslate2, count=100, one_at_a_time=True),
    "t5-small on transformers": peers.t5,
    "t5-small, training": peers.t5_training,
    "EncoderDecoderModel": partial(peers.bert_encoder_decoder, count=96),
    "EncoderDecoderModel, one at a time": partial(peers.bert_encoder_decoder, count=16, one_at_a_time=True),
    "importing transformers": peers.cold_start,
    "spaCy alone": peers.parsing,
    "rouge-score alone": peers.rouge,
}
# Ours, each with the case that it is compared to.
COMPARED = {
    "reviews-en, 4,000 texts": (partial(ours.pipeline, count=4000), "CTranslate2"),
    "reviews-en, analyze=True": (partial(ours.pipeline, count=4000, analyze=True), "reviews-en, 4,000 texts"),
    "reviews-en, 2 beams": (partial(ours.pipeline, count=4000, num_beams=2), "CTranslate2"),
    "reviews-en, float32": (partial(ours.pipeline, count=4000, dtype="float32"), "CTranslate2"),
    "reviews-en, 100,000 texts": (partial(ours.pipeline, count=100_000), "CTranslate2"),
    "reviews-en, 100 texts": (partial(ours.pipeline, count=100), "CTranslate2, 100 texts"),
    "reviews-en, long": (partial(ours.pipeline, count=280, corpus="long en"), "CTranslate2, long"),
    "reviews-en, one at a time": (partial(ours.pipeline, count=500, one_at_a_time=True), "CTranslate2, one at a time"),
    "reviews-en, generate": (ours.generate, "t5-small on transformers"),
    "summarize, 100,000 rows": (partial(ours.command, count=100_000), "reviews-en, 100,000 texts"),
    "summarize, 1,000,000 rows": (partial(ours.command, count=1_000_000), "reviews-en, 100,000 texts"),
    "complaints-zh, 1,000 texts": (partial(ours.pipeline, count=1000, corpus="zh"), "EncoderDecoderModel"),
    "complaints-zh, greedy": (partial(ours.pipeline, count=1000, corpus="zh", num_beams=1), "EncoderDecoderModel"),
    "complaints-zh, 100,000 texts": (partial(ours.pipeline, count=100_000, corpus="zh"), "EncoderDecoderModel"),
    "complaints-zh, 100 texts": (partial(ours.pipeline, count=100, corpus="zh"), "EncoderDecoderModel"),
    "complaints-zh, long": (partial(ours.pipeline, count=130, corpus="long zh"), None),
    "complaints-zh, one at a time": (
        partial(ours.pipeline, count=200, corpus="zh", one_at_a_time=True),
        "EncoderDecoderModel, one at a time",
    ),
    "topic graph, the paper's size": (partial(ours.topic_graph, count=96), "EncoderDecoderModel"),
    "HTD, training": (ours.training, "t5-small, training"),
    "cold start": (ours.cold_start, "importing transformers"),
    "lexicon": (ours.lexicon, "spaCy alone"),
    "evaluate": (ours.evaluate, "rouge-score alone"),
}
CASES |= {name: case for name, (case, _) in COMPARED.items()}


def in_new_process(function, *arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "transformers.pipelines"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--only", nargs="+", default=[""], help="our cases with one of these in their name")
    parser.add_argument("--parser", default="en_core_web_sm", help="the spaCy pipeline for `lexicon`")
    options = parser.parse_args()
    peer_of = {name: peer for name, (_, peer) in COMPARED.items() if any(word in name for word in options.only)}

    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(options.data, options.device, options.parser, Path(scratch))
        limit = in_new_process(matrix_product_rate, setting)
        for name, peer in peer_of.items():
            for wanted in (peer, name):  # back to back, since a machine's speed drifts
                if wanted and wanted not in results:
                    results[wanted] = in_new_process(run_case, CASES[wanted], setting)
                    print(f"{wanted}: {results[wanted].rate:.2f} a second", file=sys.stderr)

    print(f"Matrix products: {limit / 1e9:,.0f} GFLOP/s\n")
    print("| Case | Texts/s | Against | Ratio | Peak MB | MFLOP a text | Share of the limit |\n" + "| --- " * 7 + "|")
    for name, result in results.items():
        peer = peer_of.get(name)
        cells = [name, figure(result.rate), peer or "", figure(result.rate / results[peer].rate) if peer else ""]
        cells.append(figure(result.peak_megabytes))
        cells += [figure(result.flops / 1e6), f"{result.flops * result.rate / limit:.0%}"] if result.flops else ["", ""]
        print("|", " | ".join(cells), "|")


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


if __name__ == "__main__":
    main()
