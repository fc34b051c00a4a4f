<?xml version="1.0" encoding="UTF-8"?>
<testset failure-regex="[1-9]\d* tests failed">
    <var name="CTEST" value="ctest --output-on-failure"/>
    <var name="SLOW_PROGRAMS" value="&quot;(scanbits.large_input)&quot;"/>
    <!-- After a leading minus, GoogleTest takes every pattern as an exclusion. -->
    <var name="SMOKE_FILTER" value="-'*LargeInput.*:*MatchesReference*:*MatchesThrust*'"/>

    <!-- Before a merge: all but the slow program. -->
    <test sets="psdb">
        <run name="quick_tests">{CTEST} --exclude-regex {SLOW_PROGRAMS}</run>
    </test>

    <!-- Nightly: everything. -->
    <test sets="osdb">
        <run name="all_tests">{CTEST}</run>
    </test>

    <!-- A first look at a new machine or compiler: no sweeps over generated input. -->
    <test sets="smoke">
        <run name="smoke_tests">env GTEST_FILTER={SMOKE_FILTER} {CTEST}</run>
    </test>
</testset>
