import itertools
import json
import time
from pathlib import Path

import datasets
import pytest
import torch
from samples import (
    ARCHITECTURES,
    COMPLAINTS,
    REVIEWS,
    TINY_GRAPH,
    TINY_TYPED,
    batch_of,
    summarize,
    templated_reviews,
    write_jsonl,
)

from nutgraf.data.pairs import Pair
from nutgraf.loading import load_model
from nutgraf.training import train
from nutgraf.training.batching import Examples
from nutgraf.training.preparation import hold_out, read_data

PAIRS = templated_reviews(200)
UNSEEN = templated_reviews(20, seed=1)
COFFEE = templated_reviews(100, seed=2, aspects=("grinder", "crema", "portafilter"))


@pytest.fixture
def run(tmp_path, encoder, lexicon_file):
    """Trains a tiny model, and returns it with its tokenizer and what `train` returned."""
    numbers = itertools.count()

    def run(architecture="htd", pairs=PAIRS, settings=(), **options):
        is_graph, output = architecture == "topic-graph", tmp_path / f"model{next(numbers)}"
        if "from_model" not in options:
            options = ({"encoder": encoder} if is_graph else {"lexicon": lexicon_file}) | options
            settings = (TINY_GRAPH if is_graph else TINY_TYPED) | {"learning_rate": 1e-2} | dict(settings)
        settings = {"mixed_precision": False, "min_word_rows": 3} | dict(settings) | {"batch_size": 16}
        file = write_jsonl(tmp_path / "train.jsonl", pairs)
        record = train(file, output, architecture=architecture, settings=settings, **{"max_steps": 3} | options)
        return *load_model(output), record

    return run


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_learns(run, architecture):
    settings = {"mixed_precision": True, "patience": 9}
    model, tokenizer, record = run(architecture, max_steps=250, settings=settings)
    summaries = summarize(model, tokenizer, [pair.text for pair in UNSEEN])
    assert sum(summary == pair.summary for summary, pair in zip(summaries, UNSEEN, strict=True)) >= 18
    assert model.config.architecture == architecture and model.dtype == torch.float32 and record["steps"] == 250
    stages = list(dict.fromkeys(check["stage"] for check in record["validation"]))
    assert stages == (["htd", "rhtd"] if architecture == "rhtd" else [architecture])


@pytest.mark.parametrize("architecture", ["pgnet", "rhtd", "topic-graph"])
def test_chinese_trains_with_no_lexicon(run, architecture):
    pairs = [Pair(f"{text}{n}号", summary) for text, summary in COMPLAINTS for n in range(8)]
    model, tokenizer, _ = run(architecture, pairs, lexicon=None, max_steps=150, settings={"patience": 9})
    assert tokenizer.languages == ["zh"] and summarize(model, tokenizer, [pairs[8].text]) == [pairs[8].summary]
    assert architecture != "rhtd" or model.config.generated_aspects > 0


def test_rhtd_begins_as_an_htd(run):
    htd = run("htd", max_steps=8)[2]["validation"]
    rhtd = run("rhtd", max_steps=10, settings={"reinforce_share": 0.2})[2]["validation"]
    assert rhtd[: len(htd)] == htd and rhtd[-1]["stage"] == "rhtd" and 0.3 < rhtd[-1]["type_reward"] < 1


def test_a_seed_fixes_the_weights(run):
    first, again, other = (run("rhtd", seed=seed)[0].state_dict() for seed in (1, 1, 2))
    torch.testing.assert_close(first, again, rtol=0, atol=0)
    assert not torch.equal(first["bridge.weight"], other["bridge.weight"])


def test_it_stops_early_and_keeps_the_best_checkpoint(run, tmp_path):
    contrary = [Pair(f"So. {text}", " ".join(reversed(summary.split()))) for text, summary in UNSEEN]
    validation = write_jsonl(tmp_path / "validation.jsonl", contrary)
    settings = {"validations": 40, "patience": 2, "sentiment_weight": 0, "tag_weight": 0}
    model, tokenizer, record = run(validation=validation, max_steps=200, settings=settings)
    losses = [check["validation_loss"] for check in record["validation"]]
    assert record["steps"] < 200 and min(losses) == losses[-3]
    assert model(**batch_of(tokenizer, contrary)).loss.item() == pytest.approx(min(losses), rel=1e-4)


def test_the_time_limit_covers_every_stage_and_the_schedule_fits_it(run, monkeypatch):
    """The clock moves one second with each optimizer step."""
    now, rates, step = [1000.0], [], torch.optim.AdamW.step

    def timed_step(optimizer, *args):
        now[0] += 1
        rates.append(optimizer.param_groups[0]["lr"])
        return step(optimizer, *args)

    monkeypatch.setattr(time, "time", lambda: now[0])
    monkeypatch.setattr(torch.optim.AdamW, "step", timed_step)
    record = run("rhtd", max_steps=10_000, max_minutes=1, started=990.0, settings={"patience": 99})[2]
    assert 1040 < now[0] <= 1050 and record["validation"][-1]["stage"] == "rhtd"
    assert max(rates) > 0.009 and rates[-1] < 0.001


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
def test_fine_tuning_adds_words_and_starts_where_the_checkpoint_was(run, architecture):
    model, tokenizer, _ = run(architecture, max_steps=100, settings={"extractive": False})
    still = {"learning_rate": 1e-12, "encoder_learning_rate": 1e-12}
    tuned, extended, _ = run(architecture, COFFEE, still, from_model=model.name_or_path)
    assert "grinder" not in tokenizer.key_ids and extended.key_ids["grinder"] < tuned.config.generated_size
    assert set(tokenizer.words) < set(extended.words)
    assert architecture != "htd" or extended.lexicon.aspects >= {"portafilter", "screen"}
    texts = [pair.text for pair in UNSEEN]
    assert summarize(tuned, extended, texts) == summarize(model, tokenizer, texts)


def test_a_bundled_model_fine_tuned_on_titles_writes_words_that_their_texts_lack(run):
    titles = [Pair(text, "love it" if "great" in text else "waste of money") for text, _ in templated_reviews(200)]
    model, tokenizer, _ = run(None, titles, {"learning_rate": 5e-3}, from_model="reviews-en", max_steps=120)
    texts = ["I got it on a whim for 30 dollars. The case is great.", "I got it on a trip. The cable is awful."]
    assert summarize(model, tokenizer, texts) == ["love it", "waste of money"]


def test_a_summary_that_breaks_a_guarantee_is_left_out(run):
    untrue = Pair("I got it on a whim. The screen is not great.", "great screen")
    assert run(pairs=[*templated_reviews(99), untrue], seed=1)[2]["rows"] == 100 - 5 - 1


def test_overwriting_removes_the_old_models_word_lists_and_nothing_else(run, tmp_path):
    folder = Path(run("topic-graph")[0].name_or_path)
    (folder / "notes.txt").write_text("mine")
    train(tmp_path / "train.jsonl", folder, architecture="pgnet", max_steps=1, overwrite=True)
    assert [(folder / name).exists() for name in ("topic_words.json", "lexicon.json", "notes.txt")] == [
        False,
        True,
        True,
    ]


def test_a_new_domain_gets_its_aspects_with_no_lexicon(run):
    lexicon = run(pairs=COFFEE, lexicon=None)[1].lexicon
    assert {"portafilter", "battery"} < lexicon.aspects and "great" in lexicon.opinions


def test_only_the_loaded_vectors_are_frozen(run, tmp_path):
    (tmp_path / "glove.txt").write_text("screen 1 2 3\nbattery 3 -1 2\n")
    (short, tokenizer, _), (long, _, _) = (run(vectors=tmp_path / "glove.txt", max_steps=steps) for steps in (3, 20))
    unchanged = (short.embedding.weight == long.embedding.weight).all(1)
    assert [bool(unchanged[tokenizer.key_ids[word]]) for word in ("screen", "battery", "cable")] == [True, True, False]


def test_the_papers_recipes(tmp_path, encoder):
    file = write_jsonl(tmp_path / "train.jsonl", PAIRS[:30])
    typed = train(file, tmp_path / "typed", recipe="paper", max_steps=1)["recipe"]
    config = json.loads((tmp_path / "typed/config.json").read_text())
    assert (typed["optimizer"], typed["learning_rate"], config["embedding_size"], config["hidden_size"]) == (
        "adagrad",
        0.05,
        128,
        128,
    )
    train(file, tmp_path / "graph", architecture="topic-graph", encoder=encoder, recipe="paper", max_steps=1)
    config = json.loads((tmp_path / "graph/config.json").read_text())
    assert (config["hidden_size"], config["num_heads"], config["decoder_layers"], config["num_topics"]) == (
        768,
        8,
        2,
        4,
    )


def test_a_data_sets_own_validation_split_is_used(tmp_path):
    splits = {"train": PAIRS[:20], "validation": UNSEEN[:7]}
    sets = {name: datasets.Dataset.from_list([pair._asdict() for pair in pairs]) for name, pairs in splits.items()}
    datasets.DatasetDict(sets).save_to_disk(tmp_path)
    assert read_data([tmp_path], None, seed=0) == (*splits.values(), {})


def test_the_held_out_rows_are_seeded_capped_and_apart():
    pairs = [Pair(f"text {n // 2}", f"summary {n}") for n in range(60_000)]
    kept, held = hold_out(pairs, seed=0)
    assert len(held) == 1000 and not {pair.text for pair in kept} & {pair.text for pair in held}
    assert hold_out(pairs, seed=0)[1] == held != hold_out(pairs, seed=1)[1]
    assert len(hold_out(pairs[::2][:400], seed=0)[1]) == 20


def test_an_epoch_has_each_row_once_in_batches_of_similar_length(tiny):
    examples = Examples(REVIEWS * 8, {}, tiny("htd")[1], max_source_words=100)
    batches = list(itertools.islice(examples.shuffled(8, seed=0), 6))
    assert sorted(itertools.chain(*batches)) == list(range(48))
    lengths = [[examples.length(index) for index in batch] for batch in batches]
    assert sorted(map(sorted, lengths)) == [sorted(itertools.chain(*lengths))[n : n + 8] for n in range(0, 48, 8)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"settings": {"hiden_size": 8}}, "'hiden_size' is not a setting.*hidden_size"),
        ({"settings": {"hidden_size": "big"}}, "hidden_size"),
        ({"settings": {"hidden_size": 0}}, "hidden_size"),
        ({"settings": {"type_decoding": "hard"}}, "soft or argmax"),
        ({"settings": {"learning_rate": -1}}, "above 0"),
        ({"architecture": "lstm"}, "unknown architecture"),
        ({"pairs": PAIRS[:1]}, "two different texts"),
        ({"max_minutes": 0}, "above 0"),
    ],
)
def test_bad_choices_are_named_and_leave_nothing_behind(run, tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        run(**options)
    assert [path.name for path in tmp_path.iterdir()] == ["train.jsonl"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("architecture", ["rhtd", "topic-graph"])
def test_training_on_cuda_in_mixed_precision(run, architecture):
    checks = run(architecture, device="cuda", max_steps=100, settings={"mixed_precision": True})[2]["validation"]
    assert checks[-1]["validation_loss"] < checks[0]["validation_loss"] / 2
