#!/bin/sh
# One test job of TheRock, in place of its test_runner.py. The workflow sets THEROCK_BIN_DIR,
# TEST_COMPONENT, TEST_TYPE, AMDGPU_FAMILIES, SHARD_INDEX and TOTAL_SHARDS, and rtest reads them all.
# Afterwards, collect the journals of all jobs, and check that no shard or case was lost:
#     rtest report journals/*.jsonl --markdown comment.md
exec rtest --category auto --results "journals/$TEST_COMPONENT-$AMDGPU_FAMILIES-${SHARD_INDEX:-1}.jsonl" "$@"
