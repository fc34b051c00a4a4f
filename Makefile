# `make` builds build/rtest. `make help` lists the other targets.
VERSION := 0.2.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/rtest
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
BUILD ?= build
EXAMPLE_BUILD ?= examples/scanbits/build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1
# The C++ runtime, for __cxa_demangle.
DEMANGLER ?= -lstdc++
JOBS ?= $(shell nproc 2>/dev/null || echo 1)

# The folder of src/os that serves the compiler's target.
SYSTEM := $(if $(filter %-mingw32 %-windows-gnu,$(shell $(CC) -dumpmachine 2> /dev/null)),windows,posix)
LIBRARIES := libxml-2.0 libpcre2-8 libcjson libxxhash
WINDOWS_API := -D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN -DNOGDI
ifeq ($(SYSTEM),windows)
EXE := .exe
SYSTEM_CPPFLAGS := $(WINDOWS_API)
# The stack is as large as it is on Linux.
SYSTEM_LDLIBS := -Wl,--stack,8388608 -lbcrypt -lntdll
else
LIBRARIES += libdw
SYSTEM_CPPFLAGS := -D_GNU_SOURCE
SYSTEM_LDLIBS := $(DEMANGLER) -lm -ldl -pthread
endif

# Expanded late, so that `make setup test` sees the libraries that setup installs.
library_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address$(strip ,)undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer -DRTEST_SANITIZED)
OWN_CPPFLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -DRTEST_VERSION='"$(VERSION)"' -Iinclude \
	$(call library_cflags,$(LIBRARIES))
# Only os/ and the tests may go beyond POSIX.
extensions_for = $(if $(filter src/os/% tests/%,$(1)),$(SYSTEM_CPPFLAGS))
COMPILE = $(CC) $(OWN_CPPFLAGS) $(call extensions_for,$<) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS)
OWN_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) $(SYSTEM_LDLIBS) $(LDLIBS)

sources_of = $(wildcard src/os/$(1)/*.c src/os/$(1)/*/*.c)
PORTABLE_SOURCES := $(filter-out src/os/posix/% src/os/windows/%,$(wildcard src/*/*.c src/*/*/*.c))
SOURCES := $(sort $(PORTABLE_SOURCES) $(call sources_of,$(SYSTEM))) $(EXTRA_SOURCES)
PAGE := src/report/html
PAGE_SCRIPTS := $(sort $(wildcard $(PAGE)/*.js))
PYTEST_PLUGIN := src/framework/pytest/rtest_plugin.py
EMBEDDED := $(BUILD)/html_files.o $(BUILD)/pytest_plugin.o
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(EMBEDDED)
MODULES := $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
DOCUMENTS := README.md CHANGELOG.md CONTRIBUTING.md LICENSE $(wildcard docs/* examples/ci/*)
STATIC_PREFIX := $(BUILD)/static/libraries
TARBALL := $(BUILD)/rtest-$(VERSION).tar.gz

# Without this, make would try to link the folder src/report/html from html.c.
.SUFFIXES:
.DELETE_ON_ERROR:
.PHONY: all setup static example demo install uninstall tarball deb dist clean help

all: $(BUILD)/rtest$(EXE) ## build build/rtest

# Under -j, nothing may start before setup is over.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

$(BUILD)/rtest$(EXE): $(OBJECTS)
	$(LINK) -o $@ $^ $(OWN_LDLIBS)

$(BUILD)/versions-checked: packaging/check-versions.sh | $(AFTER_SETUP)
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' $< $(SYSTEM)
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c Makefile | $(BUILD)/versions-checked
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/html_files.c: $(wildcard $(PAGE)/*) Makefile
	@mkdir -p $(@D)
	sh $(PAGE)/embed.sh html_page $(PAGE)/page.html > $@
	sh $(PAGE)/embed.sh html_style $(PAGE)/style.css >> $@
	sh $(PAGE)/embed.sh html_script $(PAGE_SCRIPTS) >> $@

$(BUILD)/pytest_plugin.c: $(PYTEST_PLUGIN) Makefile
	@mkdir -p $(@D)
	sh $(PAGE)/embed.sh pytest_plugin_source $< > $@

$(EMBEDDED): %.o: %.c | $(BUILD)/versions-checked
	$(CC) $(CFLAGS) -c -o $@ $<

setup: ## install what the build, the example and the tests need
	packaging/setup.sh build test

# Debian has no static cJSON, and its static libxml2 brings 30 MB of ICU and loads iconv's modules.
$(STATIC_PREFIX)/built: packaging/static-libraries.sh | $(AFTER_SETUP)
	packaging/setup.sh build static
	CC='$(CC)' CFLAGS='$(CFLAGS)' $< $(@D) $(JOBS) cjson libxml2
	touch $@

static: $(STATIC_PREFIX)/built ## build build/static/rtest, one file that needs no library
	PKG_CONFIG_PATH="$(abspath $(STATIC_PREFIX))/lib/pkgconfig" $(MAKE) BUILD=$(BUILD)/static \
		PKG_CONFIG='$(PKG_CONFIG) --static' LDFLAGS='-static -s -Wl,--wrap=dlopen $(LDFLAGS)' \
		EXTRA_SOURCES=packaging/no_dlopen.c

example: | $(AFTER_SETUP)
	cmake -S examples/scanbits -B $(EXAMPLE_BUILD) > /dev/null
	MAKEFLAGS= cmake --build $(EXAMPLE_BUILD) --parallel $(JOBS) > /dev/null

# The demo is about rtest's output, so its builds show only their faults.
ifneq ($(filter demo,$(MAKECMDGOALS)),)
.SILENT:
.PHONY: demo-notice
$(BUILD)/versions-checked example: | demo-notice
demo-notice: | $(AFTER_SETUP)
	echo 'Building rtest and the example...'
endif

demo: $(BUILD)/rtest$(EXE) example ## build the example and run its psdb set
	cd examples/scanbits && "$(abspath $(BUILD))/rtest" -t psdb

install: $(BUILD)/rtest$(EXE) ## install under DESTDIR and PREFIX
	install -D -m 755 $< "$(DESTDIR)$(BINDIR)/rtest$(EXE)"
	install -D -m 644 man/rtest.1 "$(DESTDIR)$(MANDIR)/man1/rtest.1"
	install -D -m 644 man/rtest.xml.5 "$(DESTDIR)$(MANDIR)/man5/rtest.xml.5"
	install -D -m 644 packaging/completions/rtest.bash "$(DESTDIR)$(BASHDIR)/rtest"
	install -D -m 644 packaging/completions/_rtest "$(DESTDIR)$(ZSHDIR)/_rtest"
	install -D -m 644 packaging/rtest.xsd "$(DESTDIR)$(DATADIR)/rtest/rtest.xsd"
	install -D -m 755 packaging/rtest.py "$(DESTDIR)$(DATADIR)/rtest/rtest.py"
	for file in $(DOCUMENTS); do install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

uninstall: ## remove what install put there
	rm -f "$(DESTDIR)$(BINDIR)/rtest$(EXE)" "$(DESTDIR)$(MANDIR)/man1/rtest.1" \
		"$(DESTDIR)$(MANDIR)/man5/rtest.xml.5" "$(DESTDIR)$(BASHDIR)/rtest" \
		"$(DESTDIR)$(ZSHDIR)/_rtest" "$(DESTDIR)$(DATADIR)/rtest/rtest.xsd" \
		"$(DESTDIR)$(DATADIR)/rtest/rtest.py" $(DOCUMENTS:%="$(DESTDIR)$(DOCDIR)/%")
	rmdir "$(DESTDIR)$(DATADIR)/rtest" \
		$(patsubst %,"$(DESTDIR)$(DOCDIR)/%",docs examples/ci examples) "$(DESTDIR)$(DOCDIR)" 2> /dev/null || true

# git gives every file the commit's date, and gzip -n adds none, so one commit gives one tarball.
tarball: ## pack the last commit as build/rtest-VERSION.tar.gz
	@test -e .git || { echo 'make tarball needs a git checkout' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'The tarball leaves out the changes that are not committed.' >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 -c tar.tar.gz.command='gzip -9n' archive --prefix=rtest-$(VERSION)/ \
		--output=$(TARBALL) HEAD

deb: tarball ## build a Debian package from that tarball, into build/
	packaging/setup.sh build deb
	packaging/deb.sh $(TARBALL) $(VERSION)

dist: deb ## build all files of a release from that tarball: also the static file, and a zip for Windows
	packaging/setup.sh zip
	+packaging/dist.sh $(TARBALL) $(VERSION)

clean: ## remove what was built
	rm -rf $(BUILD) examples/scanbits/build compile_commands.json

help: ## list these targets
	@sed -n 's/^\([a-z_.-]*\):.*## \(.*\)/\1\t\2/p' Makefile packaging/*.mk tests/*.mk tests/*/*.mk | expand -t 23

include packaging/windows.mk
include tests/tests.mk
-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/tests/unit/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/src/*/*/*/*.d)
