"""Our cases of the speed benchmark, each through an interface that users call."""

import contextlib
from functools import partial

import transformers
from measuring import (
    CHINESE_SUMMARY_LENGTH,
    Result,
    count_flops,
    generating,
    in_sorted_batches,
    seconds,
    time_python,
    time_texts,
)

import nutgraf
from nutgraf.cli import main
from nutgraf.loading import load_model


def pipeline(setting, count, corpus="en", one_at_a_time=False, dtype="auto", **options):
    pipe = transformers.pipeline("summarization", device=setting.device, dtype=dtype)
    return time_texts(partial(pipe, **options), *setting.texts(corpus, count), one_at_a_time)


def generate(setting):
    model, tokenizer = load_model(nutgraf.checkpoint("reviews-en"))
    return time_texts(
        in_sorted_batches(generating(model.to(setting.device), tokenizer), 256), *setting.texts("en", 4000)
    )


def _run(*arguments):
    if main(list(map(str, arguments))):
        raise RuntimeError(f"nutgraf {arguments[0]} failed")


def _time_command(setting, count, *arguments):
    """Without start-up: the same command has just run on a few rows."""
    _run(*arguments, setting.file("en", 40))
    return Result(count / seconds(_run, *arguments, setting.file("en", count)))


def command(setting, count):
    output = ("--output", setting.scratch / "summaries.jsonl", "--overwrite")
    return _time_command(setting, count, "summarize", *output, "--device", setting.device, "--input")


def lexicon(setting):
    output = ("--output", setting.scratch / "lexicon.json", "--overwrite")
    return _time_command(setting, 2000, "lexicon", *output, "--parser", setting.parser, "--input")


def evaluate(setting):
    with contextlib.redirect_stdout(None):
        return _time_command(setting, 4000, "evaluate", "--device", setting.device, "--test")


def cold_start(setting):
    return time_python("-m", "nutgraf", "summarize", "--device", setting.device, "The battery died after two days.")


def training(setting):
    """The whole of `train` for one epoch: reading, fitting the vocabulary, validating and saving included."""
    from nutgraf.training import train

    def run(file, **options):
        return train(
            file, setting.scratch / "htd", architecture="htd", device=setting.device, overwrite=True, **options
        )

    small, large, records = setting.file("en", 2000), setting.file("en", 70_000), []
    settings = {"batch_size": 128, "validations": 1}
    flops = count_flops(lambda: run(small, max_steps=15, settings=settings)) / (15 * 128)
    elapsed = seconds(lambda: records.append(run(large, settings={"epochs": 1})))
    return Result(records[0]["examples"] / elapsed, flops)


def topic_graph(setting, count):
    """Twelve layers and a width of 768, with copying, after one step of training."""
    from nutgraf.training import train

    folder, rows = setting.scratch / "topic-graph", setting.file("zh", 3000)
    validation, settings = setting.file("zh", 2), {"use_copy": True, "batch_size": 2}
    options = {"architecture": "topic-graph", "recipe": "paper", "max_steps": 1, "max_minutes": 2}
    train(rows, folder, validation=validation, settings=settings, device=setting.device, **options)
    lengths = {"min_new_tokens": CHINESE_SUMMARY_LENGTH, "max_new_tokens": CHINESE_SUMMARY_LENGTH}
    pipe = transformers.pipeline("summarization", model=str(folder), device=setting.device, num_beams=4, **lengths)
    return time_texts(pipe, *setting.texts("zh", count))
