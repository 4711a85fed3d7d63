"""The simulations of benchmarks/questions.py, of which the tests run a few."""

import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

with patch.object(sys, "path", [str(Path(__file__).parents[1] / "benchmarks"), *sys.path]):
    cohorts, questions = map(import_module, ["questions_cohorts", "questions"])
