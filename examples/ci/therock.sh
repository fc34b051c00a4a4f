#!/bin/sh
# One shard, for a workflow that sets SHARD_INDEX (from 1) and TOTAL_SHARDS, as TheRock's do. rtest
# keeps GTEST_SHARD_INDEX and GTEST_TOTAL_SHARDS from the tests, so it is no harm if they are set.
# Restore the same times.jsonl for every shard, if there is one. Afterwards, collect the journals, and run:
#     rtest report journals/*.jsonl
#     rtest history --history journals --export times.jsonl
touch times.jsonl
exec rtest -t psdb --shard auto --history times.jsonl --results "journals/${SHARD_INDEX:-1}.jsonl"
