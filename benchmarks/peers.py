"""The peers of the speed benchmark, each in the fastest form that we found for it."""

import torch
from measuring import CHINESE_SUMMARY_LENGTH, Result, generating, in_sorted_batches, seconds, time_python, time_texts
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    EncoderDecoderModel,
)

T5, BERT = "google-t5/t5-small", "google-bert/bert-base-chinese"
TITLE_TOKENS = 12  # a headline's length


def ctranslate2(setting, count, corpus="en", one_at_a_time=False):
    from ctranslate2 import Translator
    from ctranslate2.converters import TransformersConverter

    folder = setting.scratch / "t5-int8"
    if not folder.exists():
        TransformersConverter(T5).convert(str(folder), quantization="int8")
    tokenizer, cores = AutoTokenizer.from_pretrained(T5), torch.get_num_threads()
    threads = (
        {"intra_threads": cores}
        if one_at_a_time or setting.device == "cuda"
        else {"inter_threads": cores, "intra_threads": 1}
    )
    translator = Translator(str(folder), setting.device, compute_type="int8", **threads)
    batch_tokens = 1024 if setting.device == "cpu" else 32768

    def summarize(texts):
        sources = map(tokenizer.convert_ids_to_tokens, tokenizer([f"summarize: {text}" for text in texts])["input_ids"])
        results = translator.translate_batch(
            list(sources),
            beam_size=1,
            max_decoding_length=TITLE_TOKENS,
            max_batch_size=batch_tokens,
            batch_type="tokens",
        )
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    return time_texts(summarize, *setting.texts(corpus, count), one_at_a_time, counts_flops=False)


def t5(setting):
    model = AutoModelForSeq2SeqLM.from_pretrained(T5, dtype=setting.best_dtype).to(setting.device)
    summarize = generating(model, AutoTokenizer.from_pretrained(T5), max_new_tokens=TITLE_TOKENS)
    prefixed = in_sorted_batches(lambda texts: summarize([f"summarize: {text}" for text in texts]), 32)
    return time_texts(prefixed, *setting.texts("en", 500))


def t5_training(setting, batch_size=16):
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(T5).to(setting.device).train(),
        AutoTokenizer.from_pretrained(T5),
    )
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def train(rows):
        rows = sorted(rows, key=lambda row: len(row["text"]))
        for start in range(0, len(rows), batch_size):
            texts, titles = ([row[name] for row in rows[start : start + batch_size]] for name in ("text", "summary"))
            batch = tokenizer(
                [f"summarize: {text}" for text in texts], text_target=titles, padding=True, return_tensors="pt"
            )
            with torch.autocast(setting.device, torch.bfloat16, enabled=setting.best_dtype == torch.bfloat16):
                loss = model(**batch.to(setting.device)).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    rows = list(setting.rows("en", 21 * batch_size))
    train(rows[:batch_size])
    return Result(20 * batch_size / seconds(train, rows[batch_size:]))


def bert_encoder_decoder(setting, count, one_at_a_time=False):
    """It reads at most 512 characters, where ours read every text whole."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    decoder = AutoConfig.from_pretrained(BERT, num_hidden_layers=2, is_decoder=True, add_cross_attention=True)
    model = EncoderDecoderModel(
        encoder=AutoModel.from_pretrained(BERT), decoder=AutoModelForCausalLM.from_config(decoder)
    )
    summarize = generating(
        model.to(setting.device, setting.best_dtype).eval(),
        tokenizer,
        num_beams=4,
        min_new_tokens=CHINESE_SUMMARY_LENGTH,
        max_new_tokens=CHINESE_SUMMARY_LENGTH,
        decoder_start_token_id=tokenizer.cls_token_id,
        eos_token_id=tokenizer.sep_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return time_texts(in_sorted_batches(summarize, 16), *setting.texts("zh", count), one_at_a_time)


def cold_start(setting):
    return time_python("-c", "import torch; from transformers import pipeline")


def parsing(setting):
    from nutgraf.fitting.mining import load_parser

    def parse(texts):
        return list(load_parser(setting.parser).pipe(texts))

    return time_texts(parse, *setting.texts("en", 2000), counts_flops=False)


def rouge(setting):
    """Scoring alone, with no summaries to write."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer, rows = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True), list(setting.rows("en", 4000))
    return Result(len(rows) / seconds(lambda: [scorer.score(row["summary"], row["summary"]) for row in rows]))
