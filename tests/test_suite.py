"""Lets `python -m unittest discover -s tests -t tests` run the pytest suite."""

import subprocess
import sys
import unittest
from pathlib import Path


def run_pytest():
    root = Path(__file__).resolve().parent.parent
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4"]
    assert subprocess.call(command, cwd=root) == 0, "pytest failed; its report is above"


def load_tests(loader, tests, pattern):
    return unittest.TestSuite([unittest.FunctionTestCase(run_pytest)])
