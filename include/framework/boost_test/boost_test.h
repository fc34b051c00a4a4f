/* Boost.Test, from Boost 1.62 on: header-only, static or shared. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_BOOST_TEST_H
#define RTEST_FRAMEWORK_BOOST_TEST_BOOST_TEST_H

#include "framework/framework.h"

extern const struct framework boost_test_framework;

#endif
