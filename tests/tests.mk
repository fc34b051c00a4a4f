# Tests, checks and benchmarks. Included by the Makefile.
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c tests/unit/$(SYSTEM)/*.c))

include tests/fuzz/fuzz.mk
include tests/lint.mk

# The longest files start first, so that none is left to run alone at the end.
LONG_TESTS := $(wildcard $(patsubst %,tests/cli/%.bats,one_judge tutorial slurm gpu_memory frameworks diagnose \
	supervision nested html*))
# WITHOUT names files to leave out, such as 'slurm html%'.
CLI_TESTS ?= $(filter-out $(patsubst %,tests/cli/%.bats,$(WITHOUT)), \
	$(LONG_TESTS) $(filter-out $(LONG_TESTS),$(sort $(wildcard tests/cli/*.bats))))
# The puppet is an ordinary GoogleTest program, so every build of rtest can share one.
PUPPET ?= build/puppet
CATCH2_PUPPET ?= build/catch2-puppet
DOCTEST_PUPPET ?= build/doctest-puppet
BOOST_PUPPET ?= build/boost-puppet
CTS_PUPPET ?= build/cts-puppet
NVML := build/nvml/libnvidia-ml.so.1 build/nvml/libcuda.so.1
GTEST_FLAGS ?= $(shell $(PKG_CONFIG) --cflags --libs gtest)
# Version 2 is only a header, and version 3 has a library too.
CATCH2_FLAGS ?= $(shell $(PKG_CONFIG) --cflags --libs catch2)
BOOST_FLAGS ?= -lboost_unit_test_framework
PUPPETS := $(PUPPET) $(CATCH2_PUPPET) $(DOCTEST_PUPPET) $(BOOST_PUPPET)
SCRIPT_HEADERS := tests/fixtures/script.hpp $(wildcard tests/fixtures/*/system.hpp)
BUILD_PUPPET = mkdir -p $(@D) && $(CXX) -std=c++17 -Wall -Wextra $(if $(WERROR),-Werror) $(CXXFLAGS) -o $@ $<
TEST_ENV = RTEST="$(abspath $(BUILD))/rtest" PUPPET="$(abspath $(PUPPET))" \
	CATCH2_PUPPET="$(abspath $(CATCH2_PUPPET))" DOCTEST_PUPPET="$(abspath $(DOCTEST_PUPPET))" \
	BOOST_PUPPET="$(abspath $(BOOST_PUPPET))" \
	CTS_PUPPET="$(abspath $(CTS_PUPPET))" EXAMPLE_BUILD="$(abspath $(EXAMPLE_BUILD))"

IN_PARALLEL = --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: check test unit-test simulate cli-test upstream-test package-test static-test soak bench coverage

$(PUPPET): tests/fixtures/puppet.cpp $(SCRIPT_HEADERS) | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(GTEST_FLAGS) -pthread

$(CATCH2_PUPPET): tests/fixtures/catch2_puppet.cpp $(SCRIPT_HEADERS) | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(CATCH2_FLAGS)

$(DOCTEST_PUPPET): tests/fixtures/doctest_puppet.cpp $(SCRIPT_HEADERS) | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(DOCTEST_FLAGS)

$(BOOST_PUPPET): tests/fixtures/boost_puppet.cpp $(SCRIPT_HEADERS) | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(BOOST_FLAGS)

$(CTS_PUPPET): tests/fixtures/cts_puppet.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -o $@ $<

build/nvml/libnvidia-ml.so.1: tests/fixtures/nvml.c
build/nvml/libcuda.so.1: tests/fixtures/cuda.c
$(NVML): | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -shared -fPIC -o $@ $^

$(UNIT_SOURCES:%.c=$(BUILD)/%.o): OWN_CPPFLAGS += $(call library_cflags,cmocka)

$(BUILD)/unit-tests$(EXE): $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(MODULES)
	$(LINK) -o $@ $^ $(OWN_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

check: | $(AFTER_SETUP) ## lint what changed, and run the unit tests and the command-line tests
	@packaging/setup.sh build test lint
	@$(MAKE) $(IN_PARALLEL) --keep-going WERROR=1 QUICK=1 lint
	@$(MAKE) $(IN_PARALLEL) WERROR=1 test

test: unit-test cli-test ## run the unit tests and the command-line tests

unit-test: $(BUILD)/unit-tests$(EXE)
	$<

simulate: $(BUILD)/unit-tests$(EXE) ## also play every program of four cases against the inquiry
	SIMULATED_CASES=4 $<

cli-test: $(BUILD)/rtest $(PUPPETS) $(if $(filter %/smoke.bats %/manual.bats %/frameworks.bats,$(CLI_TESTS)),example) $(CTS_PUPPET) $(NVML)
	$(TEST_ENV) tests/run-bats.sh $(CLI_TESTS)

upstream-test: $(BUILD)/rtest ## run GoogleTest's own tests, and read real Catch2 and doctest reports
	packaging/setup.sh test upstream
	cmake -S tests/upstream -B build/upstream --log-level=WARNING
	MAKEFLAGS= cmake --build build/upstream --parallel $(JOBS) --target programs > /dev/null
	$(TEST_ENV) UPSTREAM="$(abspath build/upstream)" tests/run-bats.sh $(wildcard tests/upstream/*.bats)

package-test: ## install the last commit from the package, the tarball and a clone, and try each
	packaging/setup.sh build test deb package-test
	tests/packaging.sh

static-test: static ## try build/static/rtest in a chroot that has only a shell
	packaging/setup.sh test static-test
	RTEST="$(abspath $(BUILD))/static/rtest" tests/run-bats.sh tests/static/chroot.bats

soak: $(BUILD)/rtest $(PUPPET) ## make 200 seeded runs with random crashes, hangs and signals
	$(TEST_ENV) tests/soak.sh

bench: $(BUILD)/rtest $(PUPPETS) ## compare rtest's speed with baselines; BENCH=NAME picks one
	packaging/setup.sh bench browser
	$(TEST_ENV) tests/bench/run.sh $(BENCH)

# gcc's counters are written at exit, so a process that is killed adds nothing.
coverage: ## run the tests under gcov, and print the share of lines that ran in each folder
	packaging/setup.sh build test coverage
	[ ! -d build/coverage ] || find build/coverage -name '*.gcda' -delete
	$(MAKE) $(IN_PARALLEL) BUILD=build/coverage CC=gcc CFLAGS='-O0 -g --coverage' test
	tests/coverage.sh build/coverage

include tests/windows/wine.mk
