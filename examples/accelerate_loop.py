"""Fine-tunes the bundled English model in a plain Accelerate loop.

accelerate launch examples/accelerate_loop.py examples/reviews.csv my-model
"""

import sys

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from datasets import load_dataset
from transformers import AutoModel, AutoTokenizer

import nutgraf

reviews, folder = sys.argv[1:]
start = nutgraf.checkpoint("reviews-en")
model, tokenizer = AutoModel.from_pretrained(start).train(), AutoTokenizer.from_pretrained(start)


def collate(rows):
    texts, titles = [row["text"] for row in rows], [row["summary"] for row in rows]
    return tokenizer(texts, text_target=titles, padding=True, return_tensors="pt")


rows = load_dataset("csv", data_files=reviews, split="train")
loader = torch.utils.data.DataLoader(rows, batch_size=16, shuffle=True, collate_fn=collate)
# The layers for sentiment and aspects take no part in this loss.
accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
model, optimizer, loader = accelerator.prepare(model, torch.optim.AdamW(model.parameters(), 1e-3), loader)

for epoch in range(1, 4):
    losses = []
    for batch in loader:
        loss = model(**batch).loss
        accelerator.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
    accelerator.print(f"epoch {epoch}: loss {torch.stack(losses).mean():.3f}")

accelerator.unwrap_model(model).save_pretrained(folder, is_main_process=accelerator.is_main_process)
