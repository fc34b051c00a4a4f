<?xml version="1.0" encoding="UTF-8"?>
<testset failure-regex="[1-9]\d* tests failed">
    <var name="CTEST" value="ctest --output-on-failure"/>
    <var name="SLOW_PROGRAMS" value="&quot;(scanbits.large_input)&quot;"/>
    <!-- After a leading minus, GoogleTest takes every pattern as an exclusion. -->
    <var name="SMOKE_FILTER" value="-'*LargeInput.*:*Matches*'"/>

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

    <!-- While editing. Its selection is in entries, each with a reason that reports show. -->
    <test sets="edit">
        <run name="edit_tests">{CTEST}</run>
    </test>
    <exclude sets="edit" file="edit.skip" reason="sweeps over generated input"/>
    <exclude sets="edit" program="scanbits.large_input" reason="too slow between edits"/>
    <exclude sets="edit" type="unsigned *" reason="a scan does not depend on the sign">
        ScanByKey/*
    </exclude>

    <!-- In every set, but only in a job that has the tag. -->
    <exclude when="memory=small" until="2099-12-31" reason="too large for the small runners">
        Sizes/LargeInput.*/400000  Sizes/LargeInput.*/524288
    </exclude>
    <known-failure when="fault=planted" program="scanbits.device" message="illegal memory access"
                   reason="SCANBITS_PLANT_FAULT makes the kernel write to a null pointer">
        DeviceRuntime.KernelWritesMemory
    </known-failure>
</testset>
