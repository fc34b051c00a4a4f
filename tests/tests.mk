# Tests, checks and benchmarks. Included by the Makefile.
include tests/fuzz/fuzz.mk

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
C_SOURCES := $(SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES) $(wildcard packaging/*.c tests/fixtures/*.c)
FORMATTED := $(C_SOURCES) $(wildcard include/*/*.h include/*/*/*.h tests/*/*.h tests/*/*.cpp tests/*/*.hpp) \
	$(filter %.cpp %.hpp %.cu,$(shell find examples -name build -prune -o -type f -print))
SCRIPTS := .ci/run $(wildcard .ci/*.sh examples/ci/*.sh packaging/*.sh packaging/*/*.bash \
	tests/*.sh tests/*/*.sh tests/*/*.bash tests/*/*.bats $(PAGE)/*.sh)
CLI_TESTS ?= $(sort $(wildcard tests/cli/*.bats))
# The puppet is an ordinary GoogleTest program, so every build of rtest can share one.
PUPPET ?= build/puppet
CATCH2_PUPPET ?= build/catch2-puppet
DOCTEST_PUPPET ?= build/doctest-puppet
CTS_PUPPET ?= build/cts-puppet
NVML := build/nvml/libnvidia-ml.so.1 build/nvml/libcuda.so.1
GTEST_FLAGS ?= $(shell $(PKG_CONFIG) --cflags --libs gtest)
# Version 2 is only a header, and version 3 has a library too.
CATCH2_FLAGS ?= $(shell $(PKG_CONFIG) --cflags --libs catch2)
PUPPETS := $(PUPPET) $(CATCH2_PUPPET) $(DOCTEST_PUPPET)
BUILD_PUPPET = mkdir -p $(@D) && $(CXX) -std=c++17 -Wall -Wextra $(if $(WERROR),-Werror) $(CXXFLAGS) -o $@ $<
TEST_ENV = RTEST="$(abspath $(BUILD))/rtest" PUPPET="$(abspath $(PUPPET))" \
	CATCH2_PUPPET="$(abspath $(CATCH2_PUPPET))" DOCTEST_PUPPET="$(abspath $(DOCTEST_PUPPET))" \
	CTS_PUPPET="$(abspath $(CTS_PUPPET))" EXAMPLE_BUILD="$(abspath $(EXAMPLE_BUILD))"

.PHONY: test unit-test cli-test upstream-test package-test static-test soak bench lint format

$(PUPPET): tests/fixtures/puppet.cpp tests/fixtures/script.hpp | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(GTEST_FLAGS) -pthread

$(CATCH2_PUPPET): tests/fixtures/catch2_puppet.cpp tests/fixtures/script.hpp | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(CATCH2_FLAGS)

$(DOCTEST_PUPPET): tests/fixtures/doctest_puppet.cpp tests/fixtures/script.hpp | $(AFTER_SETUP)
	$(BUILD_PUPPET) $(DOCTEST_FLAGS)

$(CTS_PUPPET): tests/fixtures/cts_puppet.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -o $@ $<

build/nvml/libnvidia-ml.so.1: tests/fixtures/nvml.c
build/nvml/libcuda.so.1: tests/fixtures/cuda.c
$(NVML): | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -shared -fPIC -o $@ $^

$(BUILD)/unit-tests: $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(MODULES)
	$(LINK) -o $@ $^ $(OWN_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

test: unit-test cli-test ## run the unit tests and the command-line tests

unit-test: $(BUILD)/unit-tests $(PUPPETS)
	$(TEST_ENV) $(BUILD)/unit-tests

cli-test: $(BUILD)/rtest $(PUPPETS) $(if $(filter %/smoke.bats %/manual.bats %/frameworks.bats,$(CLI_TESTS)),example) $(CTS_PUPPET) $(NVML)
	$(TEST_ENV) tests/run-bats.sh $(CLI_TESTS)

upstream-test: $(BUILD)/rtest ## run GoogleTest's own tests, and read real Catch2 and doctest reports
	packaging/setup.sh test upstream
	cmake -S tests/upstream -B build/upstream --log-level=WARNING
	cmake --build build/upstream --parallel $(JOBS) --target programs > /dev/null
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

lint: ## check the format, the layers, the scripts and the man pages, and run clang-tidy
	@clang-format --dry-run --Werror $(FORMATTED)
	.ci/check-layers.sh
	.ci/check-adapters.sh
	shellcheck --external-sources $(SCRIPTS)
	tsc --allowJs --checkJs --noEmit --strict --target es2021 $(PAGE_SCRIPTS)
	mypy --strict --cache-dir=/dev/null packaging/rtest.py
	if command -v actionlint > /dev/null; then actionlint examples/ci/github-actions.yml; \
		else echo 'actionlint is not on PATH, so the GitHub Actions example is not checked'; fi
	mandoc -T lint -W style man/rtest.1 man/rtest.xml.5
	printf '%s\n' $(C_SOURCES) | xargs -P $(JOBS) -I {} clang-tidy --quiet {} -- $(OWN_CPPFLAGS) -D_GNU_SOURCE
	clang-tidy --quiet tests/fixtures/*.cpp tests/upstream/*.cpp -- -std=c++17

format: ## format the sources in place
	@clang-format -i $(FORMATTED)
