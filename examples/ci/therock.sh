#!/bin/sh
# One shard, for a workflow that sets SHARD_INDEX (from 1) and TOTAL_SHARDS, as TheRock's do. rtest
# keeps GTEST_SHARD_INDEX and GTEST_TOTAL_SHARDS from the tests, so it is no harm if they are set.
# Afterwards, collect the journals and run: rtest report journals/*.jsonl
exec rtest -t psdb --shard auto --results "journals/${SHARD_INDEX:-1}.jsonl"
