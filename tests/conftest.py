import json
import os
from functools import partial

import pytest
import torch
from hypothesis import settings
from samples import LEXICON, REVIEWS, build_tiny, save_tiny_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tiny tensors gain nothing from more


def pytest_runtest_setup(item):
    if item.get_closest_marker("hub") and not os.environ.get("NUTGRAF_TEST_HUB"):
        pytest.skip("downloads a model: set NUTGRAF_TEST_HUB=1")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    save_tiny_encoder(folder)
    return str(folder)


@pytest.fixture(scope="session")
def lexicon_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "lexicon.json"
    path.write_text(json.dumps(LEXICON))
    return path


@pytest.fixture(scope="session")
def tiny(encoder, lexicon_file):
    """tiny(architecture, pairs=REVIEWS, **settings) gives a model with random weights and its tokenizer."""
    return partial(build_tiny, encoder=encoder, lexicon=lexicon_file, pairs=REVIEWS)
