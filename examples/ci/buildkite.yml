# For a repository laid out like examples/scanbits: copy it to .buildkite/pipeline.yml.
# The agents need rtest, CMake, a C++ compiler and GoogleTest. $$ is a $ for the agent's shell.
steps:
  # The cache is read once, since all shards must divide the work by the same times. Give the
  # plugin a backend that all agents share.
  - label: Times
    command: touch times.jsonl
    plugins:
      - cache#v1.7.0: {path: times.jsonl, restore: pipeline}
    artifact_paths: times.jsonl

  - wait

  - label: Test
    parallelism: 4
    commands:
      - cmake -S . -B build
      - cmake --build build --parallel "$$(nproc)"
      - buildkite-agent artifact download times.jsonl .
      - rtest -t psdb --shard auto --history times.jsonl --results "journals/$$BUILDKITE_JOB_ID.jsonl"
    artifact_paths: journals/*.jsonl

  - wait: ~
    continue_on_failure: true

  # Merges the shards, and also fails when one of them left no journal.
  - label: Report
    commands:
      - buildkite-agent artifact download 'journals/*.jsonl' .
      - rtest report journals/*.jsonl --junit junit.xml --html report.html
      - rtest history --history journals --export times.jsonl
    plugins:
      - cache#v1.7.0: {path: times.jsonl, save: pipeline, force: true}
    artifact_paths: [junit.xml, report.html]
