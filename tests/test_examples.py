import runpy
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_fine_tune(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["fine_tune.py", str(EXAMPLES / "reviews.csv"), str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "fine_tune.py"))
    assert {"grinder", "great", "quiet"} & set(capsys.readouterr().out.lower().split())
    assert (tmp_path / "model.safetensors").exists()
