# Tests of rtest.exe, under Wine. Included by tests/tests.mk.
WINDOWS_PUPPETS ?= build/windows/puppets
WINDOWS_CXX ?= $(MINGW)-g++-posix
GTEST_SOURCE := /usr/src/googletest/googletest
# Only the frameworks' headers may come from /usr/include, since the rest there is for Linux.
BUILD_WINDOWS_PUPPET = $(WINDOWS_CXX) -std=c++17 -Wall -Wextra $(if $(WERROR),-Werror) -Wa,-mbig-obj -static \
	-isystem $(WINDOWS_PUPPETS)/include -isystem $(GTEST_SOURCE)/include -o $@
WINDOWS_PUPPET_FILES := $(patsubst %,$(WINDOWS_PUPPETS)/%.exe,catch2-puppet puppet doctest-puppet ledger)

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

$(WINDOWS_PUPPETS)/ledger.exe: tests/fixtures/windows/ledger.cpp $(WINDOWS_PUPPETS)/gtest.o
	$(BUILD_WINDOWS_PUPPET) -O2 -gdwarf-4 $^ $(GTEST_SOURCE)/src/gtest_main.cc
