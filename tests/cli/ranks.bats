#!/usr/bin/env bats
# Programs under real Open MPI.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

MODES=(--color=never -j2)
# mpirun ends all ranks when one has failed, so they wait for each other as MPI_Finalize would.
FINALIZE='@atexit | barrier'

@test "a case has one result, the worst of its ranks, and a failure names the rank" {
    program p "$FINALIZE" A.One 'A.Bad | write no line break | rank 1 | fail only here' 'A.Few | rank 0 | skip idle' 'A.None | skip no GPU'
    ctest_file "add_test(t $MPIRUN -np 3 $PWD/build/p)"
    local command mode
    for command in ctest "$MPIRUN -np 3 ./p"; do
        for mode in "${MODES[@]}"; do
            testset "<run failure-regex=''>$command</run>"
            expect_run 1 -t s "$mode"
            results_are A.{One,Few}=passed A.Bad=failed A.None=skipped
            message_has A.Bad $'only here\non rank 1'
        done
    done
}

@test "a rank whose printer is off is seen by its report" {
    program p "$FINALIZE" '@flags | rank 1 | no-printer' A.One 'A.Bad | rank 1 | fail only here'
    expect_run 1 --launcher "$MPIRUN -np 2" -- build/p
    results_are A.One=passed A.Bad=failed
    message_has A.Bad 'on rank 1'
}

@test "a crash of one rank is blamed on its case, and the rest is resumed on all" {
    program p A.One 'A.Dies | barrier | rank 1 | segv' 'A.Slow | barrier' A.Last
    expect_run 1 -j1 --launcher "$MPIRUN -np 2" -- build/p
    results_are A.{One,Slow,Last}=passed A.Dies=crashed
    message_has A.Dies 'on rank 1'
}

@test "an early exit of one rank is not green" {
    program p A.One 'A.Exits | rank 0 | exit 0'
    expect_run 1 --launcher "$MPIRUN -np 2" -- build/p
    results_are A.One=passed A.Exits=crashed
}

@test "ranks are told apart without labels too, which a regex of ctest's must not see" {
    program p "$FINALIZE" '@main | print 1: no label' A.One 'A.Bad | rank 1 | fail only here' A.Last
    ctest_file "add_test(t $MPIRUN -np 2 $PWD/build/p)"
    properties t 'FAIL_REGULAR_EXPRESSION stdout'
    expect_run 1 -- ctest --test-dir build
    results_are A.{One,Last}=passed A.Bad=failed
    message_has A.Bad 'on 1 of 2 ranks'
    expect_run 0 --filter -A.Bad -- ctest --test-dir build
}

@test "where the launcher gives no labels, the ranks' reports name the one that failed" {
    program p "$FINALIZE" A.One 'A.Bad | rank 2 | fail only here'
    expect_run 1 --launcher "$MPIRUN --mca orte_tag_output 0 -np 3" -- build/p
    results_are A.One=passed A.Bad=failed
    message_has A.Bad 'on rank 2'
}

@test "a rank that leaves before its framework starts is not green" {
    check() {
        program p A.One
        tool leaves "[ \$OMPI_COMM_WORLD_RANK = 1 ] || exec $PWD/build/p \"\$@\""
        testset "<run framework='$FRAMEWORK'>$MPIRUN -np 2 leaves</run>"
        expect_run 1 -t s
        message_has leaves 'rank 1 ended before'
    }
    each_framework check
}

@test "a rank that runs its cases without a printer or a report has not left" {
    program p '@flags | rank 1 | no-printer | no-report' A.One
    expect_run 0 --launcher "$MPIRUN -np 2" -- build/p
    ctest_file "add_test(t $MPIRUN -np 2 $PWD/build/p)"
    expect_run 0 -- ctest --test-dir build
    says 'a rank that exits 0 before its first case goes unseen in t'
}

@test "launchers that run side by side find their session directory in place, where the site has put it" {
    rm -f "$TOOLS/mpirun"
    export OMPI_MCA_orte_tmpdir_base=$PWD/site
    program p 'A.One | shell test -d "$OMPI_MCA_orte_top_session_dir/rtest"'
    ctest_file "add_test(t timeout 60 $MPIRUN -np 1 $PWD/build/p)"
    expect_run 0 -j2 -- ctest --test-dir build
    rm -r site/ompi.*
    expect_run 0 -- ctest --test-dir build -j2
    rmdir site/ompi.*/rtest
}
