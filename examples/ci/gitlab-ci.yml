# For a repository laid out like examples/scanbits: copy it to .gitlab-ci.yml.
# The runners need rtest, CMake, a C++ compiler and GoogleTest.
stages: [times, test, report]

# The cache is read once, since all shards must divide the work by the same times.
times:
  stage: times
  cache: {key: rtest-times, paths: [times.jsonl], policy: pull}
  script: [touch times.jsonl]
  artifacts:
    paths: [times.jsonl]

test:
  stage: test
  parallel: 4
  script:
    - cmake -S . -B build
    - cmake --build build --parallel "$(nproc)"
    - rtest -t psdb --shard auto --history times.jsonl --results "journals/$CI_NODE_INDEX.jsonl"
  artifacts:
    when: always
    paths: [journals/]

# Merges the shards, and also fails when one of them left no journal.
report:
  stage: report
  when: always
  variables:
    GIT_STRATEGY: empty
  cache: {key: rtest-times, paths: [times.jsonl], policy: push}
  script:
    - rtest report journals/*.jsonl --junit junit.xml --html report.html
    - rtest history --history journals --export times.jsonl
  artifacts:
    when: always
    expose_as: Test report
    paths: [report.html]
    reports:
      junit: junit.xml
