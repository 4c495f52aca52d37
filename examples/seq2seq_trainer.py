"""Fine-tunes with transformers' own trainer and collator, and scores generated summaries.

python examples/seq2seq_trainer.py examples/reviews.csv my-model [MODEL_FOLDER]
"""

import sys

from datasets import load_dataset
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

import nutgraf
from nutgraf.evaluation import SummaryMetric

reviews, folder, start = sys.argv[1], sys.argv[2], (*sys.argv[3:], nutgraf.checkpoint("reviews-en"))[0]
model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(start), AutoTokenizer.from_pretrained(start)
rows = load_dataset("csv", data_files=reviews, split="train")
rows = rows.map(lambda row: tokenizer(row["text"], text_target=row["summary"]), remove_columns=rows.column_names)
splits = rows.train_test_split(0.2, seed=0)


def scores(output):
    predictions, references = (tokenizer.batch_decode(ids, skip_special_tokens=True) for ids in output)
    return SummaryMetric().compute(predictions=predictions, references=references)


trainer = Seq2SeqTrainer(
    model,
    Seq2SeqTrainingArguments(folder, learning_rate=1e-3, num_train_epochs=3, predict_with_generate=True),
    data_collator=DataCollatorForSeq2Seq(tokenizer, model),
    train_dataset=splits["train"],
    eval_dataset=splits["test"],
    processing_class=tokenizer,
    compute_metrics=scores,
)
trainer.train()
print(f"ROUGE-1 {trainer.evaluate()['eval_rouge1']:.1f}")
trainer.save_model()
