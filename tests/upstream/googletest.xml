<testset>
  <test sets="all">
    <run name="googletest">ctest -R '{PROGRAMS}'</run>
  </test>
  <program name="gtest_environment_test" framework="none" reason="fails a set-up on purpose"/>
  <program name="gtest_no_test_unittest" framework="none" reason="fails outside any case on purpose"/>
  <program name="gtest_repeat_test" framework="none" reason="repeats a case that fails on purpose"/>
  <program name="gtest_stress_test" framework="none" reason="fails in many threads on purpose"/>
  <program name="gtest_throw_on_failure_ex_test" framework="none" reason="fails on purpose, to throw"/>
</testset>
