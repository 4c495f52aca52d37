"""The topic-graph paper's baselines and ablations, and what was tried to make the topics and the graph help."""

import bertsum
import torch
from lab import AS_THE_PAPERS, difference, means, print_table, require

from nutgraf.evaluation.baselines import BASELINES, LEAD_WORDS, sentences_of
from nutgraf.evaluation.tokens import ScoringTokenizer
from nutgraf.loading import load_pipeline
from nutgraf.models.graph import WORD_TO_WORD
from nutgraf.models.text import split_words

CORPUS, STEPS, LAYERS = "complaints-zh", 480, 2
MODEL, LONG = "The model (4 topics)", "The model, 40 minutes"
ABLATIONS = {
    MODEL: {},
    "Without topics": {"use_topics": False},
    "Without the graph": {"use_graph": False},
    "Without both": {"use_topics": False, "use_graph": False},
    "Without copying": {"use_copy": False},
    **{f"{topics} topics": {"num_topics": topics} for topics in (2, 6, 8, 10)},
}
REMEDIES = {name: ABLATIONS[name] for name in ("Without both", MODEL, "10 topics")}
REMEDIES |= {"Two graph layers": {"graph_layers": 2}, "Edges from word2vec": {}}
COLUMNS = ["R-1", "R-2", "R-L"]


def ablation(lab, name, settings, **options):
    settings = AS_THE_PAPERS | {"encoder_layers": LAYERS, "validations": 1, "validation_rows": 100} | settings
    options |= {"architecture": "topic-graph", "max_steps": STEPS, "settings": settings}
    splits = [split for split, names in (("validation", REMEDIES), ("test", ABLATIONS)) if name in names]
    return lab.run(name, CORPUS, splits, **options)


def bertsum_summaries(lab):
    pairs = (lab.pairs(CORPUS, split) for split in ("train", "test"))
    return lab.kept("BERTSUM", lambda: bertsum.summaries(*pairs, STEPS, LAYERS), wait=False)


def main_table(lab):
    runs, extracted = {name: ablation(lab, name, own) for name, own in ABLATIONS.items()}, bertsum_summaries(lab)
    require([*runs.values(), extracted])
    pairs = lab.pairs(CORPUS, "test")
    tokenizer = ScoringTokenizer([pair.summary for pair in pairs])
    names = {
        "lead": f"Lead, {LEAD_WORDS[True]} characters",
        "oracle": "Oracle",
        "textrank": "TextRank",
        "pacsum": "PacSum",
    }
    written = {"Lead, one sentence": [sentences_of(pair.text)[0] for pair in pairs]}
    written |= {name: BASELINES[key](pairs, tokenizer) for key, name in names.items()} | {"BERTSUM": extracted}
    written |= {name: run["test summaries"] for name, run in runs.items()}
    rouges = {name: lab.rouges(CORPUS, "test", summaries) for name, summaries in written.items()}
    minutes = {name: f"{run['minutes']:.1f}" for name, run in runs.items()}
    print_table(
        [CORPUS, *COLUMNS, "R-1 less the model's", "Minutes"],
        [[name, *means(own), difference(own, rouges[MODEL]), minutes.get(name, "")] for name, own in rouges.items()],
    )


def remedies(lab):
    """On the validation split, since these are attempts at tuning."""
    vectors = {"Edges from word2vec": character_vectors(lab)}
    runs = {name: ablation(lab, name, own, vectors=vectors.get(name)) for name, own in REMEDIES.items()}
    require(runs.values())
    written = {name: run["validation summaries"] for name, run in runs.items()}
    written |= lab.kept("Knock-outs", lambda: knock_outs(lab))
    rouges = {name: lab.rouges(CORPUS, "validation", summaries) for name, summaries in written.items()}
    losses = {name: f"{run['validation'][-1]['validation_loss']:.3f}" for name, run in runs.items()}
    print_table(
        [f"{CORPUS}, validation", *COLUMNS, "R-1 less that without both", "Loss"],
        [
            [name, *means(own), difference(own, rouges["Without both"]), losses.get(name, "")]
            for name, own in rouges.items()
        ],
    )


def character_vectors(lab):
    """Learnt from the training texts, as the paper's edges come from word vectors of their own."""
    from gensim.models import Word2Vec

    def fit():
        texts = [split_words(pair.text[:400], by_character=True) for pair in lab.pairs(CORPUS, "train")]
        Word2Vec(texts, workers=1, seed=0).wv.save_word2vec_format(lab.work / "characters.txt")
        return "characters.txt"

    return lab.work / lab.kept("Character vectors", fit)


@torch.no_grad()
def knock_outs(lab):
    """The trained model's summaries with one part's information taken away, which shows whether it uses that part."""
    texts, written = [pair.text for pair in lab.pairs(CORPUS, "validation")], {}
    changes = {
        "The model, its topics blanked": lambda model: model.topics.word_weights.fill_(1),
        "The model, its edge weights blanked": lambda model: (
            model.graph_layers[0].attention[WORD_TO_WORD[1]].edge.weight.zero_()
        ),
        "The model, its messages blanked": lambda model: [
            attention.value.weight.zero_() for attention in model.graph_layers[0].attention.values()
        ],
    }
    for name, change in changes.items():
        summarize = load_pipeline(lab.work / MODEL)
        change(summarize.model)
        written[name] = [result["summary_text"] for result in summarize(texts)]
    return written


def long_run(lab):
    run = lab.run(LONG, CORPUS, all_cores=True, architecture="topic-graph", max_minutes=40)
    require([run])
    print_table([CORPUS, *COLUMNS], [[LONG, *means(lab.rouges(CORPUS, "test", run["test summaries"]))]])
