#!/usr/bin/env python3
"""Starts rtest in the place of ROCm's test driver."""
# rtest knows a copy of this file by the line above, and by a name that ends in rtest.py.
import os
import shutil
import sys
from pathlib import Path

script: Path = Path(__file__).absolute()
testset: Path = script.with_suffix(".xml")
options: "list[str]" = []
if testset.exists() and script.name != "rtest.py":  # installed beside the tests, as in rocBLAS
    options = ["--file", str(testset), "--test_dir", str(script.parent)]
elif testset.exists() and not Path("rtest.xml").exists():
    options = ["--file", str(testset)]

rtest = shutil.which("rtest", path=str(script.parent)) or shutil.which("rtest")
if not rtest:
    sys.exit(f"{script.name}: rtest is neither beside this script nor on PATH")
os.execv(rtest, [rtest, *options, *sys.argv[1:]])
