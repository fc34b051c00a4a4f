# Lint. Included by tests/tests.mk.
#
# A file that passes gets a stamp, and is linted again when it or something that it includes changes.
# QUICK=1 also trusts what equals the upstream branch, and leaves out clang's analyzer, which takes
# nine tenths of clang-tidy's time.
LINTED := build/linted$(if $(QUICK),-quickly)
UPSTREAM_COMMIT := $(if $(QUICK),$(shell git merge-base HEAD '@{upstream}' 2> /dev/null))
ACTIONLINT := $(shell PATH="$$PATH:build/actionlint/bin"; command -v actionlint)

C_SOURCES := $(SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES) $(wildcard packaging/*.c tests/fixtures/*.c)
WINDOWS_SOURCES := $(call sources_of,windows) $(wildcard tests/unit/windows/*.c tests/fixtures/windows/*.c)
CXX_SOURCES := $(wildcard tests/*/*.cpp)
TIDIED := $(C_SOURCES) $(WINDOWS_SOURCES) $(CXX_SOURCES)
ONLY_FORMATTED := $(wildcard include/*/*.h include/*/*/*.h include/*/*/*/*.h tests/*/*.h tests/*/*.hpp tests/*/*/*.[ch]pp) \
	$(filter %.cpp %.hpp %.cu,$(shell find examples -name build -prune -o -type f -print))
BASH_LIBRARIES := $(wildcard tests/*/*.bash)
SCRIPTS := .ci/run $(BASH_LIBRARIES) $(wildcard .ci/*.sh examples/ci/*.sh packaging/*.sh packaging/*/*.bash \
	tests/*.sh tests/*/*.sh tests/*/*.bats tests/windows/bin/* $(PAGE)/*.sh)
WORKFLOWS := $(wildcard .github/workflows/*.yml) examples/ci/github-actions.yml
PYTHON_SOURCES := packaging/rtest.py $(PYTEST_PLUGIN) $(wildcard tests/fixtures/*.py)
MAN_PAGES := $(wildcard man/*)

stamps = $(patsubst %,$(LINTED)/%.ok,$(1))
FORMAT = clang-format --dry-run --Werror $<

$(call stamps,$(C_SOURCES)): LINT_FLAGS = $(OWN_CPPFLAGS) -D_GNU_SOURCE
$(call stamps,$(CXX_SOURCES)): LINT_FLAGS = -std=c++17
$(call stamps,$(WINDOWS_SOURCES)): override CC = $(WINDOWS_CC)
$(call stamps,$(WINDOWS_SOURCES)): LINT_TARGET = --target=$(MINGW)
$(call stamps,$(WINDOWS_SOURCES)): LINT_FLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -D_UCRT -Iinclude $(WINDOWS_API) \
	-isystem $(WINDOWS_CMOCKA)/include
# The last flag only drops the count of warnings in system headers.
$(call stamps,$(TIDIED)): LINTER = $(FORMAT) && \
	clang-tidy --quiet $(if $(QUICK),'--checks=-clang-analyzer-*') $< -- $(LINT_TARGET) $(LINT_FLAGS) -fno-caret-diagnostics
$(call stamps,$(ONLY_FORMATTED)): LINTER = $(FORMAT)
$(call stamps,$(SCRIPTS)): LINTER = shellcheck --external-sources $<
$(call stamps,$(WORKFLOWS)): LINTER = $(ACTIONLINT) $<
$(call stamps,$(MAN_PAGES)): LINTER = mandoc -T lint -W style $<
$(call stamps,$(PYTHON_SOURCES)): LINTER = mypy --strict --no-error-summary --cache-dir=/dev/null $<
$(call stamps,$(PAGE)): LINTER = tsc --allowJs --checkJs --noEmit --strict --target es2021 $(PAGE_SCRIPTS)

$(call stamps,$(TIDIED)): .clang-tidy .clang-format
$(call stamps,$(ONLY_FORMATTED)): .clang-format examples/scanbits/.clang-format
$(call stamps,$(wildcard tests/bench/*.sh)): $(BASH_LIBRARIES)
$(call stamps,$(PAGE)): $(PAGE_SCRIPTS)

lint_inputs = $^ $(if $(LINT_FLAGS),$$(sed -n 's/:$$//p' $@.d))
equals_upstream = git ls-files --error-unmatch $(lint_inputs) > /dev/null 2>&1 && \
	git diff --quiet $(UPSTREAM_COMMIT) -- $(lint_inputs)

$(LINTED)/%.ok: % tests/lint.mk | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@$(if $(LINT_FLAGS),$(CC) $(LINT_FLAGS) -MM -MP -MT $@ -MF $@.d $<)
	@$(if $(UPSTREAM_COMMIT),$(equals_upstream) ||) { $(LINTER); }
	@touch $@

-include $(wildcard $(patsubst %,%.d,$(call stamps,$(TIDIED))))

.PHONY: lint windows-lint lint-structure format compile_commands.json

# The quick checks come first, so that their findings do.
lint: lint-structure $(call stamps,$(ONLY_FORMATTED) $(SCRIPTS) $(if $(ACTIONLINT),$(WORKFLOWS)) $(MAN_PAGES))
lint: $(call stamps,$(PYTHON_SOURCES) $(PAGE) $(CXX_SOURCES) $(C_SOURCES))
lint: ## check the format, the layers, the scripts and the man pages, and run clang-tidy in full
ifeq ($(ACTIONLINT),)
	@echo 'Not run: actionlint. Put it on PATH, or run .ci/conda.sh build/actionlint actionlint'
endif

$(call stamps,$(filter tests/%,$(WINDOWS_SOURCES))): | $(WINDOWS_CMOCKA)/built
$(call stamps,$(WINDOWS_SOURCES)): | $(WINDOWS_PREFIX)/built

windows-lint: windows $(call stamps,$(WINDOWS_SOURCES)) ## lint the code that only Windows has, and check the layers of rtest.exe
	+$(MAKE_FOR_WINDOWS) lint-structure

lint-structure: $(OBJECTS)
	.ci/check-layers.sh $(OBJECTS)
	.ci/check-adapters.sh

format: ## format the sources in place
	@clang-format -i $(TIDIED) $(ONLY_FORMATTED)

compile_commands.json: | $(AFTER_SETUP) ## write the compiler's flags for each source, for clangd and other editors' tools
	@packaging/setup.sh build test
	@printf '%s\n' $(foreach file,$(C_SOURCES),'$(file) $(CC) $(call extensions_for,$(file))') | \
		jq -Rn '[inputs | split(" ") - [""] | {directory: "$(CURDIR)", file: .[0], arguments: (.[1:] + $$ARGS.positional + ["-c", .[0]])}]' \
		--args -- $(OWN_CPPFLAGS) $(WARNINGS) > $@
