# Tests of rtest.exe, under Wine. Included by tests/tests.mk.
WINDOWS_PUPPETS ?= build/windows/puppets
WINDOWS_CXX ?= $(MINGW)-g++-posix
GTEST_SOURCE := /usr/src/googletest/googletest
# Only the frameworks' headers may come from /usr/include, since the rest there is for Linux.
BUILD_WINDOWS_PUPPET = $(WINDOWS_CXX) -std=c++17 -Wall -Wextra $(if $(WERROR),-Werror) -Wa,-mbig-obj -static \
	-isystem $(WINDOWS_PUPPETS)/include -isystem $(GTEST_SOURCE)/include -o $@
WINDOWS_PUPPET_FILES := $(patsubst %,$(WINDOWS_PUPPETS)/%.exe,catch2-puppet puppet doctest-puppet ledger bin/true)

# All at once and before all else, since apt cannot run twice at a time.
.PHONY: windows-packages
windows-packages: | $(AFTER_SETUP)
	@packaging/setup.sh build test static windows windows-test

ifneq ($(filter windows-%,$(MAKECMDGOALS)),)
$(WINDOWS_PREFIX)/built $(BUILD)/versions-checked $(PUPPET): | windows-packages
endif

$(WINDOWS_PUPPETS)/include: | windows-packages
	mkdir -p $@
	ln -s /usr/include/catch2 /usr/include/doctest $@

$(WINDOWS_PUPPETS)/gtest.o: | $(WINDOWS_PUPPETS)/include
	$(BUILD_WINDOWS_PUPPET) -w -I$(GTEST_SOURCE) -c $(GTEST_SOURCE)/src/gtest-all.cc

# Wine's dbghelp does not read DWARF 5.
$(WINDOWS_PUPPETS)/puppet.exe: tests/fixtures/puppet.cpp $(SCRIPT_HEADERS) $(WINDOWS_PUPPETS)/gtest.o
	$(BUILD_WINDOWS_PUPPET) -gdwarf-4 -g1 $< $(WINDOWS_PUPPETS)/gtest.o

$(WINDOWS_PUPPETS)/%-puppet.exe: tests/fixtures/%_puppet.cpp $(SCRIPT_HEADERS) | $(WINDOWS_PUPPETS)/include
	$(BUILD_WINDOWS_PUPPET) -s $<

$(WINDOWS_PUPPETS)/ledger.exe: tests/fixtures/windows/ledger.cpp $(WINDOWS_PUPPETS)/gtest.o
	$(BUILD_WINDOWS_PUPPET) -O2 -gdwarf-4 $^ $(GTEST_SOURCE)/src/gtest_main.cc

WINDOWS_GPU_LIBRARIES := $(WINDOWS_PUPPETS)/nvcuda.dll $(WINDOWS_PUPPETS)/pdh.dll
WINDOWS_PUPPET_FILES += $(WINDOWS_GPU_LIBRARIES)
$(WINDOWS_PUPPETS)/nvcuda.dll: tests/fixtures/cuda.c
$(WINDOWS_PUPPETS)/pdh.dll: tests/fixtures/windows/pdh.c
$(WINDOWS_GPU_LIBRARIES): | $(WINDOWS_PUPPETS)/include
	$(WINDOWS_CC) -std=c11 $(WARNINGS) -shared -o $@ $^

$(WINDOWS_PUPPETS)/bin/true.exe: tests/fixtures/windows/tools.c | $(WINDOWS_PUPPETS)/include
	mkdir -p $(@D)
	$(MINGW)-gcc-win32 -std=c11 $(WARNINGS) -s -o $@ $<
	for name in false sleep touch; do cp $@ $(@D)/$$name.exe; done

$(WINDOWS_CMOCKA)/built: packaging/static-libraries.sh | $(WINDOWS_PREFIX)/built
	$(BUILD_WINDOWS_LIBRARIES) cmocka
	touch $@

# A file of tests/cli runs under Wine too if it has the tag `windows`, apart from its tests with the tag `posix`.
WINDOWS_TESTS ?= $(wildcard tests/windows/*.bats) $(shell grep -lx '. bats file_tags=windows' tests/cli/*.bats)
UNDER_WINE = WINDOWS_PUPPETS="$(abspath $(WINDOWS_PUPPETS))" LINUX_RTEST="$(abspath $(BUILD))/rtest" \
	LINUX_PUPPET="$(abspath $(PUPPET))" TEST_TAGS='!posix' tests/windows/wine.sh $(WINDOWS_BUILD)
# It takes a quarter of an hour to build, so every checkout shares one.
CTEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rtest/ctest-windows

.PHONY: windows-test-programs windows-unit-test windows-test windows-ctest-test

# Wine's first start mostly waits, so it runs beside the compilers.
$(WINDOWS_BUILD)/wine/system.reg: | windows-packages
	mkdir -p $(WINDOWS_BUILD)
	tests/windows/wine.sh $(WINDOWS_BUILD) true

windows-test-programs: $(WINDOWS_BUILD)/wine/system.reg $(WINDOWS_PUPPET_FILES) windows $(BUILD)/rtest $(PUPPET)

windows-unit-test: $(WINDOWS_BUILD)/wine/system.reg windows $(WINDOWS_CMOCKA)/built
	+PKG_CONFIG_PATH="$(abspath $(WINDOWS_CMOCKA))/lib/pkgconfig" $(MAKE_FOR_WINDOWS) $(WINDOWS_BUILD)/unit-tests.exe
	$(UNDER_WINE) wine $(WINDOWS_BUILD)/unit-tests.exe

windows-test: windows-test-programs windows-unit-test ## test rtest.exe under Wine, apart from what needs ctest.exe
	$(UNDER_WINE) tests/run-bats.sh $(WINDOWS_TESTS)

# The example, for tests/windows/ctest.bats. Its build runs the Catch2 program, to discover its cases. The tree
# that CMake makes starts each program through Wine, so the folder `native` gets one for ctest.exe.
WINDOWS_EXAMPLE := $(WINDOWS_BUILD)/example

.PHONY: windows-example
windows-example: example $(WINDOWS_PUPPETS)/gtest.o
	cmake -S examples/scanbits -B $(WINDOWS_EXAMPLE) -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=$(WINDOWS_CXX) \
		-DCMAKE_EXE_LINKER_FLAGS='-static -s' -DCMAKE_CROSSCOMPILING_EMULATOR=wine \
		-DGTest_DIR="$(CURDIR)/tests/windows/example" -DCatch2_DIR="$(CURDIR)/tests/windows/example" \
		-DGTEST_SOURCE=$(GTEST_SOURCE) -DPUPPETS="$(abspath $(WINDOWS_PUPPETS))" > /dev/null
	MAKEFLAGS= tests/windows/wine.sh $(WINDOWS_BUILD) cmake --build $(WINDOWS_EXAMPLE) --parallel $(JOBS) > /dev/null
	mkdir -p $(WINDOWS_EXAMPLE)/native
	cd $(WINDOWS_EXAMPLE)/test && grep -v '^include\|^#' CTestTestfile.cmake | cat - ./*_tests-*.cmake | \
		sed 's,"wine" ,,; s, wine , ,; s,$(abspath $(WINDOWS_EXAMPLE)),Z:&,g' > ../native/CTestTestfile.cmake

$(CTEST_CACHE)/bin/ctest.exe: | $(WINDOWS_PREFIX)/built
	@echo 'Building ctest.exe into $(CTEST_CACHE). That takes a quarter of an hour, once.'
	tests/windows/build-ctest.sh "$(abspath $(CTEST_CACHE))" $(JOBS)

windows-ctest-test: windows-test-programs windows-example $(CTEST_CACHE)/bin/ctest.exe ## run the bats tests under Wine with a real ctest.exe
	WINDOWS_CTEST="$(abspath $(CTEST_CACHE))/bin/ctest.exe" $(UNDER_WINE) tests/run-bats.sh $(WINDOWS_TESTS)

.PHONY: dist-test
dist-test: dist $(CTEST_CACHE)/bin/ctest.exe | windows-packages ## run the example with each file of a release
	tests/dist.sh $(BUILD) $(VERSION) "$(abspath $(CTEST_CACHE))/bin/ctest.exe"
