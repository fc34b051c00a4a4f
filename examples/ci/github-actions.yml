# For a repository laid out like examples/scanbits: copy it to .github/workflows/tests.yml.
# The runners need rtest on PATH.
name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Lists the jobs once, for the matrix and for the report's check that none went missing.
  plan:
    runs-on: ubuntu-24.04
    outputs:
      jobs: ${{ steps.list.outputs.jobs }}
    steps:
      - id: list
        run: |
          jobs=$(jq -nc '[{cxx: ("g++", "clang++"), build: ("Debug", "Release")}]')
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"
      # The cache is read once, since all shards must divide the work by the same times.
      - uses: actions/cache/restore@v4
        with:
          path: times.jsonl
          key: rtest-times-${{ github.run_id }}
          restore-keys: rtest-times-
      - run: touch times.jsonl
      - uses: actions/upload-artifact@v4
        with:
          name: times
          path: times.jsonl
          overwrite: true

  test:
    needs: plan
    name: ${{ matrix.job.cxx }} ${{ matrix.job.build }} ${{ matrix.shard }}/2
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.jobs) }}
        shard: [1, 2]
    env:
      CXX: ${{ matrix.job.cxx }}
      CMAKE_BUILD_TYPE: ${{ matrix.job.build }}
      SHARD: ${{ matrix.shard }}/2
      JOURNAL: journal-${{ strategy.job-index }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: times
      - name: Build
        run: |
          sudo apt-get update
          sudo apt-get install --yes libgtest-dev
          cmake -S . -B build
          cmake --build build --parallel "$(nproc)"
      # With exec, a cancellation reaches rtest, which ends the tests and closes the journal.
      - name: Test
        run: >-
          exec rtest -t psdb --tag "cxx=$CXX" --tag "build=$CMAKE_BUILD_TYPE"
          --shard "$SHARD" --history times.jsonl --results "$JOURNAL.jsonl"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ env.JOURNAL }}
          path: ${{ env.JOURNAL }}.jsonl

  # Make this the required check: it also fails when a job or a shard left no journal.
  report:
    needs: [plan, test]
    if: always()
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: journal-*
          path: journals
          merge-multiple: true
      - name: Report
        env:
          JOBS: ${{ needs.plan.outputs.jobs }}
        run: |
          echo "$JOBS" > jobs.json
          rtest report journals/*.jsonl --expect-jobs jobs.json --markdown comment.md --html report.html
      - name: Keep the times
        run: rtest history --history journals --export times.jsonl
      - uses: actions/cache/save@v4
        with:
          path: times.jsonl
          key: rtest-times-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ github.run_attempt }}
          path: report.html
      # A fork's token cannot write; the report is still in this job's summary.
      - name: Comment
        if: always() && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file comment.md --edit-last --create-if-none
