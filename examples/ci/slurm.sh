#!/bin/sh
# Runs the nightly set as four Slurm tasks. Start it on a login node, in a built tree that the
# nodes share. Add the site's own options: slurm.sh --sbatch=--partition=gpu --sbatch=--gpus=1
set -eu

# The last passing night's times balance tonight's shards.
touch build/times.jsonl
rtest -t osdb --slurm 4 --sbatch=--time=2:00:00 --history build/times.jsonl \
    --results build/tonight.jsonl --html report.html "$@"
rtest history --history build/tonight.jsonl --export build/times.jsonl
