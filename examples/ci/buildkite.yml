# For a repository laid out like examples/scanbits: copy it to .buildkite/pipeline.yml.
# The agents need rtest, CMake, a C++ compiler and GoogleTest. $$ is a $ for the agent's shell.
steps:
  - label: Test
    parallelism: 4
    commands:
      - cmake -S . -B build
      - cmake --build build --parallel "$$(nproc)"
      - rtest -t psdb --shard auto --results "journals/$$BUILDKITE_JOB_ID.jsonl"
    artifact_paths: journals/*.jsonl

  - wait: ~
    continue_on_failure: true

  # Merges the shards, and also fails when one of them left no journal.
  - label: Report
    commands:
      - buildkite-agent artifact download 'journals/*.jsonl' .
      - rtest report journals/*.jsonl --junit junit.xml --html report.html
    artifact_paths: [junit.xml, report.html]
