# libFuzzer targets. Included by tests/tests.mk.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_BUILD := build/fuzz
FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/*.c))
FUZZ_SHARED := $(filter-out tests/fuzz/fuzz_%,$(FUZZ_SOURCES))

.PHONY: fuzz fuzz-test fuzzers
.SECONDARY: $(FUZZ_SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(FUZZ_SHARED:%.c=$(BUILD)/%.o) $(MODULES)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(OWN_LDLIBS)

fuzzers: | $(AFTER_SETUP)
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) SANITIZE=1 CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz_%)

fuzz: fuzzers ## fuzz each parser for FUZZ_SECONDS; FUZZ_TARGETS=NAME picks one
	tests/fuzz/run.sh $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-test: fuzzers ## replay the fuzzers' corpus, and fuzz briefly with a fixed seed
	tests/fuzz/run.sh $(FUZZ_BUILD) brief $(FUZZ_TARGETS)
