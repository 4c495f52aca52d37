"""The typed-decoder paper's Table 2, its reward curve, and what was tried to make the types help."""

import json
import random
from statistics import fmean, stdev

import torch
from lab import AS_THE_PAPERS, difference, means, print_table, require

from nutgraf.fitting.mining import mine_lexicon
from nutgraf.loading import load_model, load_pipeline
from nutgraf.models.lexicon import Lexicon
from nutgraf.models.text import split_words, word_key

NAMES = {"seq2seq": "Seq2Seq", "pgnet": "PGNet", "std": "STD", "htd": "HTD", "rhtd": "RHTD"}
STEPS = {"reviews-electronics": 1100, "reviews-health": 1500}  # at batches of 128 and 32
SEEDS = (0, 1, 2)
SETTINGS = AS_THE_PAPERS | {"generated_words": 2000, "reinforce_share": 0.2, "validations": 5, "validation_rows": 600}
MINED_REVIEWS = 10_000
REMEDY_CORPUS = "reviews-health"
REMEDIES = {
    "HTD, no type loss and no noise": ("htd", {"type_loss_weight": 0, "type_noise": False}),
    "HTD, three times the type loss": ("htd", {"type_loss_weight": 3}),
    "RHTD, half of the steps on the reward": ("rhtd", {"reinforce_share": 0.5}),
}


def lexicon_file(lab, corpus):
    def mine():
        texts = [pair.text for pair in lab.pairs(corpus, "train")]
        sample = random.Random(0).sample(texts, min(len(texts), MINED_REVIEWS))
        return json.loads(mine_lexicon(sample, parser=lab.parser).to_json())

    lab.kept(f"{corpus} lexicon", mine)
    return lab.work / f"{corpus} lexicon.json"


def seeded_runs(lab, corpus, name, architecture, settings=None):
    options = {"architecture": architecture, "lexicon": lexicon_file(lab, corpus), "max_steps": STEPS[corpus]}
    options["settings"] = SETTINGS | (settings or {})
    return [lab.run(f"{corpus} {name} {seed}", corpus, ("validation", "test"), seed=seed, **options) for seed in SEEDS]


def recall(summaries, pairs, words):
    """Of the references' words of one type, the percentage that their summary has too."""
    found = wanted = 0
    for summary, pair in zip(summaries, pairs, strict=True):
        reference = words.intersection(map(word_key, split_words(pair.summary)))
        found, wanted = (
            found + len(reference.intersection(map(word_key, split_words(summary)))),
            wanted + len(reference),
        )
    return 100 * found / wanted


def main_tables(lab):
    runs = {corpus: {name: seeded_runs(lab, corpus, name, name) for name in NAMES} for corpus in STEPS}
    require(run for by_name in runs.values() for seeded in by_name.values() for run in seeded)
    for corpus, by_name in runs.items():
        lexicon, pairs, rows = Lexicon.load(lexicon_file(lab, corpus)), lab.pairs(corpus, "test"), []
        rouges = {
            name: lab.rouges(corpus, "test", *(run["test summaries"] for run in own)) for name, own in by_name.items()
        }
        for name, own in by_name.items():
            spread = stdev(lab.rouges(corpus, "test", run["test summaries"])["rouge1"].mean() for run in own)
            recalls = (
                fmean(recall(run["test summaries"], pairs, words) for run in own) for words in vars(lexicon).values()
            )
            rows.append([NAMES[name], *means(rouges[name]), f"{spread:.2f}", difference(rouges[name], rouges["pgnet"])])
            rows[-1] += [f"{figure:.1f}" for figure in (*recalls, fmean(run["minutes"] for run in own))]
        header = [corpus, "R-1", "R-2", "R-L", "SD of R-1", "R-1 less PGNet's", "Aspect recall", "Opinion recall"]
        print_table([*header, "Minutes"], rows)
        print(f"RHTD less HTD: {difference(rouges['rhtd'], rouges['htd'])}\n")
    plot_rewards(runs, lab.work / "reward.png")


def plot_rewards(runs, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), dpi=90, layout="constrained")
    for axes, (corpus, by_name) in zip(figure.subplots(1, len(runs)), runs.items(), strict=True):
        for name in ("htd", "rhtd"):
            checks = list(zip(*(run["validation"][1:] for run in by_name[name]), strict=True))
            rewards = [fmean(check["type_reward"] for check in seeded) for seeded in checks]
            axes.plot([seeded[0]["step"] for seeded in checks], rewards, marker=".", label=NAMES[name])
        axes.axvline(STEPS[corpus] * (1 - SETTINGS["reinforce_share"]), c="grey", ls=":", label="REINFORCE starts")
        axes.set(title=corpus, xlabel="Step", ylabel="Mean validation reward")
        axes.legend()
    figure.savefig(path)


def remedies(lab):
    """On the validation split, since these are attempts at tuning."""
    corpus = REMEDY_CORPUS
    runs = {NAMES[name]: seeded_runs(lab, corpus, name, name) for name in ("pgnet", "htd", "rhtd")}
    runs |= {name: seeded_runs(lab, corpus, name, *choice) for name, choice in REMEDIES.items()}
    require(run for seeded in runs.values() for run in seeded)
    written = {name: [run["validation summaries"] for run in seeded] for name, seeded in runs.items()}
    folders, pairs = [lab.work / f"{corpus} htd {seed}" for seed in SEEDS], lab.pairs(corpus, "validation")
    written["HTD, the likeliest type only"] = [by_argmax(folder, pairs) for folder in folders]
    rouges = {name: lab.rouges(corpus, "validation", *summaries) for name, summaries in written.items()}
    print_table(
        [f"{corpus}, validation", "R-1", "R-2", "R-L", "R-1 less PGNet's"],
        [[name, *means(own), difference(own, rouges["PGNet"])] for name, own in rouges.items()],
    )
    lexicon = Lexicon.load(lexicon_file(lab, corpus))
    figures = {name: type_skill(lab.work / f"{corpus} {name} 0", pairs, lexicon) for name in ("pgnet", "htd", "rhtd")}
    print_table(
        ["Seed 0", "Type right, %", "Loss on the type", "Loss on the word, given its type"],
        [[NAMES[name], *(f"{figure:.2f}" for figure in own)] for name, own in figures.items()],
    )


def by_argmax(folder, pairs):
    summarize = load_pipeline(folder)
    summarize.model.config.type_decoding = "argmax"
    return [result["summary_text"] for result in summarize([pair.text for pair in pairs])]


@torch.no_grad()
def type_skill(folder, pairs, lexicon):
    """How well a model foresees the next word's type. A PGNet's view of it is its words' probabilities, summed."""
    model, tokenizer = load_model(folder)
    batch = tokenizer(
        [p.text for p in pairs], text_target=[p.summary for p in pairs], padding=True, return_tensors="pt"
    )
    types = torch.tensor([lexicon.type_of(word_key(word)) for word in tokenizer.words])
    types[[tokenizer.unknown_id(min(words)) for words in vars(lexicon).values()]] = torch.tensor([1, 2])
    source, probabilities = model.collapse(batch["input_ids"]), model(**batch).logits.exp()
    targets = source.output_ids_of(model.collapse(batch["labels"]))[..., None]  # [rows, steps, 1]
    generated = types[: source.generated_size].expand(len(pairs), -1)
    output_types = torch.cat([generated, types[source.ids]], 1)[:, None].expand_as(probabilities)
    by_type = probabilities.new_zeros(*targets.shape[:2], 3).scatter_add(2, output_types, probabilities)
    wanted, of_word = output_types.gather(2, targets), probabilities.gather(2, targets)
    of_type, is_writable = by_type.gather(2, wanted), of_word > 0
    figures = (100.0 * (by_type.argmax(2, keepdim=True) == wanted), -of_type.log(), (of_type / of_word).log())
    return [float(figure[is_writable].mean()) for figure in figures]
