# For a repository laid out like examples/scanbits: copy it to .circleci/config.yml.
# The image needs rtest, CMake, a C++ compiler and GoogleTest.
version: 2.1

jobs:
  test:
    docker: [image: registry.example.com/builder]
    parallelism: 4
    steps:
      - checkout
      - run: cmake -S . -B build && cmake --build build --parallel "$(nproc)"
      # A failed job keeps no workspace and starts no report, so the verdict is left to that.
      - run: rtest -t psdb --shard auto --results "journals/$CIRCLE_NODE_INDEX.jsonl" || true
      - persist_to_workspace: {root: ., paths: [journals]}

  # Make this the required check: it merges the shards, and fails when one left no journal.
  report:
    docker: [image: registry.example.com/builder]
    steps:
      - attach_workspace: {at: .}
      - run: rtest report journals/*.jsonl --junit junit.xml --html report.html
      - store_test_results: {path: junit.xml}
      - store_artifacts: {path: report.html}

workflows:
  tests:
    jobs:
      - test
      - report: {requires: [test]}
