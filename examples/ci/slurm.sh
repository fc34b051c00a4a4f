#!/bin/sh
# Runs the nightly set as four Slurm tasks. Start it on a login node, in a built tree that the
# nodes share. Add the site's own options: slurm.sh --sbatch=--partition=gpu --sbatch=--gpus=1
set -eu

# The last passing night's durations balance tonight's shards.
[ ! -e build/last-night.jsonl ] || set -- --history build/last-night.jsonl "$@"
rtest -t osdb --slurm 4 --sbatch=--time=2:00:00 --results build/tonight.jsonl --html report.html "$@"
mv build/tonight.jsonl build/last-night.jsonl
