# For a repository laid out like examples/scanbits: copy it to .circleci/config.yml.
# The image needs rtest, CMake, a C++ compiler and GoogleTest.
version: 2.1

jobs:
  # The cache is read once, since all shards must divide the work by the same times.
  times:
    docker: [image: registry.example.com/builder]
    steps:
      - restore_cache: {key: rtest-times-}
      - run: touch times.jsonl
      - persist_to_workspace: {root: ., paths: [times.jsonl]}

  test:
    docker: [image: registry.example.com/builder]
    parallelism: 4
    steps:
      - checkout
      - attach_workspace: {at: .}
      - run: cmake -S . -B build && cmake --build build --parallel "$(nproc)"
      # A failed job keeps no workspace and starts no report, so the verdict is left to that.
      - run: rtest -t psdb --shard auto --history times.jsonl --results "journals/$CIRCLE_NODE_INDEX.jsonl" || true
      - persist_to_workspace: {root: ., paths: [journals]}

  # Make this the required check: it merges the shards, and fails when one left no journal.
  report:
    docker: [image: registry.example.com/builder]
    steps:
      - attach_workspace: {at: .}
      - run: rtest report journals/*.jsonl --junit junit.xml --html report.html
      - run: rtest history --history journals --export times.jsonl
      - save_cache: {key: "rtest-times-{{ epoch }}", paths: [times.jsonl]}
      - store_test_results: {path: junit.xml}
      - store_artifacts: {path: report.html}

workflows:
  tests:
    jobs:
      - times
      - test: {requires: [times]}
      - report: {requires: [test]}
