import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/usage.md",
        "docs/evaluation.md",
        "docs/report.md",
        "model_cards/reviews-en.md",
        "model_cards/complaints-zh.md",
    ],
)
def test_the_python_examples_run_and_end_in_a_result(page, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        *steps, last = example.strip().splitlines()
        names = {}
        exec("\n".join(steps), names)
        assert eval(last, names) or capsys.readouterr().out
