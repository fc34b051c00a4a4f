# Tests of rtest.exe, under Wine. Included by tests/tests.mk.
WINDOWS_PUPPETS ?= build/windows/puppets
WINDOWS_CXX ?= $(MINGW)-g++-posix
GTEST_SOURCE := /usr/src/googletest/googletest
# Only the frameworks' headers may come from /usr/include, since the rest there is for Linux.
BUILD_WINDOWS_PUPPET = $(WINDOWS_CXX) -std=c++17 -Wall -Wextra $(if $(WERROR),-Werror) -Wa,-mbig-obj -static \
	-isystem $(WINDOWS_PUPPETS)/include -isystem $(GTEST_SOURCE)/include -o $@
WINDOWS_PUPPET_FILES := $(patsubst %,$(WINDOWS_PUPPETS)/%.exe,catch2-puppet puppet doctest-puppet)

$(WINDOWS_PUPPETS)/include: | $(AFTER_SETUP)
	packaging/setup.sh test upstream windows
	mkdir -p $@
	ln -s /usr/include/catch2 /usr/include/doctest $@

$(WINDOWS_PUPPETS)/gtest.o: | $(WINDOWS_PUPPETS)/include
	$(BUILD_WINDOWS_PUPPET) -w -I$(GTEST_SOURCE) -c $(GTEST_SOURCE)/src/gtest-all.cc

# Wine's dbghelp does not read DWARF 5.
$(WINDOWS_PUPPETS)/puppet.exe: tests/fixtures/puppet.cpp $(SCRIPT_HEADERS) $(WINDOWS_PUPPETS)/gtest.o
	$(BUILD_WINDOWS_PUPPET) -gdwarf-4 -g1 $< $(WINDOWS_PUPPETS)/gtest.o

$(WINDOWS_PUPPETS)/%-puppet.exe: tests/fixtures/%_puppet.cpp $(SCRIPT_HEADERS) | $(WINDOWS_PUPPETS)/include
	$(BUILD_WINDOWS_PUPPET) -s $<

WINDOWS_CMOCKA ?= $(WINDOWS_BUILD)/cmocka

$(WINDOWS_CMOCKA)/built: packaging/static-libraries.sh | $(WINDOWS_PREFIX)/built
	$(BUILD_WINDOWS_LIBRARIES) cmocka
	touch $@

windows-unit-test: windows $(WINDOWS_CMOCKA)/built
	+PKG_CONFIG_PATH="$(abspath $(WINDOWS_CMOCKA))/lib/pkgconfig" $(MAKE_FOR_WINDOWS) $(WINDOWS_BUILD)/unit-tests.exe
	tests/windows/wine.sh $(WINDOWS_BUILD) wine $(WINDOWS_BUILD)/unit-tests.exe
