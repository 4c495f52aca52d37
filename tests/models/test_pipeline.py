import datasets
import pytest
import torch
from samples import COMPLAINTS, REVIEWS, memorise, summarize
from transformers import BartConfig, BartForConditionalGeneration, BertTokenizer, pipeline
from transformers.pipelines.pt_utils import KeyDataset

TEXTS = [pair.text for pair in REVIEWS]


@pytest.fixture(scope="module")
def trained(tiny):
    return memorise(*tiny("htd"), REVIEWS)


@pytest.fixture(scope="module")
def pipe(trained):
    return pipeline("summarization", model=trained[0], tokenizer=trained[1], device="cpu")


def texts_of(results):
    return [result["summary_text"] for result in results]


def test_a_string_gives_a_list_of_one(pipe):
    assert pipe(TEXTS[0]) == [{"summary_text": "great screen"}]


@pytest.mark.parametrize("batch_size", [None, 1, 4])
def test_a_list_keeps_its_order(pipe, trained, batch_size):
    assert texts_of(pipe(TEXTS * 3, batch_size=batch_size)) == summarize(*trained, TEXTS * 3)


def test_worker_threads_change_nothing_and_leave_torch_as_it_was(pipe):
    texts = [f"{first} {second}" for first in TEXTS for second in TEXTS] * 40
    expected = pipe(texts)
    torch.set_num_threads(3)
    try:
        assert pipe(texts) == expected and torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(1)


def test_empty_and_unreadable_texts_get_empty_summaries_in_place(pipe):
    texts = ["", TEXTS[0], None, " <br/> ", COMPLAINTS[0].text, TEXTS[1]]
    assert texts_of(pipe(texts)) == ["", "great screen", "", "", "", "poor battery"]
    assert pipe([]) == [] and pipe("") == [{"summary_text": ""}]


def test_several_sequences_give_a_list_for_each_text(pipe):
    results = pipe([TEXTS[0], ""], num_beams=3, num_return_sequences=2)
    assert [len(one) for one in results] == [2, 2] and texts_of(results[1]) == ["", ""]
    assert results[0][0]["summary_text"] == "great screen" != results[0][1]["summary_text"]


def test_return_tensors(pipe):
    [result] = pipe(TEXTS[0], return_tensors=True)
    assert pipe.tokenizer.decode(result["summary_token_ids"], skip_special_tokens=True) == "great screen"


def test_generate_arguments_apply_when_built_and_when_called(trained):
    short = pipeline("summarization", model=trained[0], tokenizer=trained[1], max_new_tokens=1)
    assert texts_of(short(TEXTS[2])) == ["love"]
    assert texts_of(short(TEXTS[2], max_new_tokens=3)) == ["love the sound"]


def test_streams_and_datasets(pipe):
    table, expected = datasets.Dataset.from_dict({"text": TEXTS}), pipe(TEXTS)
    assert list(pipe(text for text in TEXTS)) == list(pipe(KeyDataset(table, "text"))) == [[one] for one in expected]
    assert pipe(table["text"]) == expected


@pytest.mark.parametrize(
    ("inputs", "cause"), [(3, "not int"), (["a", 3], "index 1"), (["a", "b" * 50_001], "index 1.*50,000")]
)
def test_bad_input_is_named(pipe, inputs, cause):
    with pytest.raises(ValueError, match=cause):
        pipe(inputs)


def test_a_saved_pipeline_opens_without_trusting_code(pipe, tmp_path):
    pipe.save_pretrained(tmp_path)
    for code in tmp_path.glob("*.py"):
        code.write_text("raise SystemExit('the code of a checkpoint ran')")
    assert pipeline("summarization", model=str(tmp_path))(TEXTS) == pipe(TEXTS)


def test_a_chosen_dtype_is_used_throughout(pipe, tmp_path):
    pipe.save_pretrained(tmp_path)
    for dtype in (torch.float32, torch.bfloat16):
        exact = pipeline("summarization", model=str(tmp_path), dtype=dtype)
        assert not exact.mixed_precision and exact.dtype == dtype and exact(TEXTS) == pipe(TEXTS)


def test_bart_is_served_with_its_own_length_limit(encoder):
    tokenizer = BertTokenizer.from_pretrained(encoder)
    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    model = BartForConditionalGeneration(
        BartConfig(vocab_size=len(tokenizer), d_model=8, max_position_embeddings=64, **sizes)
    )
    bart = pipeline("summarization", model=model.eval(), tokenizer=tokenizer, max_new_tokens=4, min_new_tokens=3)
    assert texts_of(bart([TEXTS[0], ""])) == [*summarize_with(model, tokenizer, TEXTS[0]), ""]
    assert len(bart(TEXTS[0] * 9, truncation=True)) == 1
    with pytest.raises(ValueError, match="truncation=True"):
        bart(TEXTS[0] * 9)


def summarize_with(model, tokenizer, text):
    ids = model.generate(
        tokenizer(text, return_tensors="pt")["input_ids"].to(model.device), max_new_tokens=4, min_new_tokens=3
    )
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


@pytest.mark.hub
def test_t5_gets_its_prefix_and_task_settings():
    t5, text = pipeline("summarization", model="google-t5/t5-small", device="cpu"), " ".join(TEXTS)
    inputs = t5.tokenizer("summarize: " + text, return_tensors="pt")
    ids = t5.model.generate(
        **inputs, max_length=12, num_beams=4, length_penalty=2.0, no_repeat_ngram_size=3, early_stopping=True
    )
    assert texts_of(t5(text, max_length=12, clean_up_tokenization_spaces=True)) == t5.tokenizer.batch_decode(
        ids, skip_special_tokens=True
    )
