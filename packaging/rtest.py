#!/usr/bin/env python3
"""Starts rtest in the place of ROCm's test driver."""
# rtest knows a copy of this file by the line above, and by a name that ends in rtest.py.
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

script: Path = Path(__file__).absolute()
testset: Path = script.with_suffix(".xml")
options: "list[str]" = []
if testset.exists() and script.name != "rtest.py":  # installed beside the tests, as in rocBLAS
    options = ["--file", str(testset), "--test_dir", str(script.parent)]
elif testset.exists() and not Path("rtest.xml").exists():
    options = ["--file", str(testset)]

# Without the ending, Windows may find this very script.
name = "rtest.exe" if os.name == "nt" else "rtest"
rtest = shutil.which(str(script.with_name(name))) or shutil.which(name)
if not rtest:
    sys.exit(f"{script.name}: rtest is neither beside this script nor on PATH")
command = [rtest, *options, *sys.argv[1:]]
if os.name != "nt":
    os.execv(rtest, command)
# On Windows, exec does not wait. rtest hears Ctrl-C and Ctrl-Break itself, and then ends its tests.
for key in ("SIGINT", "SIGBREAK"):
    signal.signal(getattr(signal, key), lambda *_: None)
sys.exit(subprocess.call(command))
