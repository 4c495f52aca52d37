"""Model-written sample data, and tiny models with random weights."""

import json
import random
import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from nutgraf import TopicGraphConfig
from nutgraf.data.pairs import Pair
from nutgraf.models.configuration_typed_decoder import TYPED_DECODERS
from nutgraf.models.language import languages_of
from nutgraf.training import topic_graph, typed_decoder
from nutgraf.training.job import Job

ARCHITECTURES = (*TYPED_DECODERS, "topic-graph")
REVIEWS = [
    Pair("The screen is great. I read on it every day.", "great screen"),
    Pair("The battery is poor and the case is cheap.", "poor battery"),
    Pair("I love the sound, but the cable is flimsy!", "love the sound, flimsy cable"),
    Pair("It arrived on a Monday.", "it is fine"),
    Pair("My Zorblax charger is slow. It took a day.", "slow charger"),
    Pair("Nothing but trouble with this keyboard from the start, so I sent it back.", "awful keyboard"),
]
COMPLAINTS = [
    Pair("A7县幸福路的路灯坏了三个月。晚上出行很不安全，请尽快维修。", "A7县幸福路路灯损坏"),
    Pair("小区的WiFi信号很差，物业一直不管。", "小区WiFi信号差"),
    Pair("我在2024-01-05买的iPhone 15无法开机，商家拒绝退货。", "2024-01-05买的iPhone 15无法开机"),
    Pair("楼下的“阳光”烧烤店油烟很大😡！居民不敢开窗。", "“阳光”烧烤店油烟大😡"),
    Pair("𠮷祥街的工地夜间施工，噪音扰民。", "𠮷祥街工地噪音扰民"),
]
TINY = {"dropout": 0, "min_word_rows": 1, "hidden_size": 32}
TINY_TYPED = TINY | {"embedding_size": 24, "decoder_size": 32, "output_size": 24, "word_dropout": 0}
TINY_GRAPH = TINY | {"num_heads": 4, "window_size": 24, "max_sentence_pieces": 14, "num_topics": 3}
LEXICON = {
    "aspects": ["screen", "battery", "case", "sound", "cable", "charger", "keyboard", "hinge"],
    "opinions": ["great", "poor", "cheap", "love", "flimsy", "fine", "slow", "awful", "wobbly"],
}


def templated_reviews(count, seed=0, aspects=tuple(LEXICON["aspects"][:6])):
    chance, pairs = random.Random(seed), []
    for _ in range(count):
        aspect, opinion = chance.choice(aspects), chance.choice(["great", "poor", "flimsy", "fine", "slow", "awful"])
        opening = f"I got it on a {chance.choice(['Monday', 'whim', 'trip'])} for {chance.randrange(10, 9000)} dollars."
        pairs.append(Pair(f"{opening} The {aspect} is {opinion}.", f"{opinion} {aspect}"))
    return pairs


def write_jsonl(path, rows):
    rows = [row._asdict() if isinstance(row, Pair) else row for row in rows]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def save_tiny_encoder(folder):
    """A BERT that spells most words letter by letter, and lacks the rarer Chinese characters."""
    letters = string.ascii_lowercase + string.digits
    common = ["the", "is", "it", "screen", "battery", *".,!。，", *sorted(set(COMPLAINTS[0].text) - set("A7。，"))]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters), *common]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=64, **sizes)).save_pretrained(folder)


def build_tiny(architecture, encoder, lexicon, pairs, labels=None, **settings):
    """A model in eval mode and its tokenizer, as `nutgraf train` builds them, but abstractive and not grounded."""
    torch.manual_seed(0)
    is_graph = architecture == TopicGraphConfig.architecture
    languages = languages_of([pair.text for pair in pairs])
    job = Job(
        pairs=pairs,
        languages=languages,
        architecture=architecture,
        settings=(TINY_GRAPH if is_graph else TINY_TYPED) | {"grounded": False, "extractive": False} | settings,
        labels=labels or {},
        lexicon=None if is_graph or languages == ["zh"] else lexicon,
        encoder=encoder if is_graph else None,
    )
    (model, tokenizer), _ = (topic_graph if is_graph else typed_decoder).build(job)
    model.generation_config.num_beams = 1
    return model.eval(), tokenizer


def batch_of(tokenizer, pairs):
    texts, summaries = map(list, zip(*pairs, strict=True))
    return tokenizer(texts, text_target=summaries, padding=True, return_tensors="pt")


def memorise(model, tokenizer, pairs, steps=120):
    batch, optimizer = batch_of(tokenizer, pairs), torch.optim.Adam(model.parameters(), 1e-2, fused=True)
    architecture = model.train().config.architecture
    for step in range(steps):
        if architecture == "rhtd":  # it starts from a trained HTD
            model.head.reinforces = step >= steps / 2
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return model.eval(), tokenizer


def summarize(model, tokenizer, texts, **options):
    inputs = tokenizer(list(texts), padding=True, return_tensors="pt").to(model.device)
    return tokenizer.batch_decode(model.generate(**inputs, **options), skip_special_tokens=True)
