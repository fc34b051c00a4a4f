# Cross-builds for Windows with Debian's mingw-w64. Included by the Makefile. In MSYS2, plain `make` does it.
MINGW := x86_64-w64-mingw32
WINDOWS_BUILD ?= $(BUILD)/windows
WINDOWS_PREFIX ?= $(WINDOWS_BUILD)/libraries
WINDOWS_CMOCKA ?= $(WINDOWS_BUILD)/cmocka
WINDOWS_CC ?= $(MINGW)-gcc-win32
# Debian's compiler links the old msvcrt.dll unless its specs are changed. UCRT is part of Windows 10, and has C99.
UCRT_SPECS = $(abspath $(WINDOWS_PREFIX)).specs
UCRT_FLAGS = -D_UCRT -specs=$(UCRT_SPECS)
# libxml2 would take mingw-w64's pthreads, which do not link with UCRT.
WINDOWS_CMAKE_FLAGS := -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_RC_COMPILER=$(MINGW)-windres -DHAVE_PTHREAD_H=0
WINDOWS_CPPFLAGS := -DPCRE2_STATIC -DLIBXML_STATIC -DCJSON_HIDE_SYMBOLS

BUILD_WINDOWS_LIBRARIES = CC=$(MINGW)-gcc-win32 CFLAGS='$(CFLAGS) $(UCRT_FLAGS)' CMAKE_FLAGS='$(WINDOWS_CMAKE_FLAGS)' \
	packaging/static-libraries.sh $(@D) $(JOBS)

# This make, for Windows. Targets follow it.
MAKE_FOR_WINDOWS = PKG_CONFIG_LIBDIR="$(abspath $(WINDOWS_PREFIX))/lib/pkgconfig" $(MAKE) BUILD=$(WINDOWS_BUILD) \
	CC='$(WINDOWS_CC) $(UCRT_FLAGS)' PKG_CONFIG='$(PKG_CONFIG) --static' CPPFLAGS='$(WINDOWS_CPPFLAGS) $(CPPFLAGS)' \
	LDFLAGS='-static $(LDFLAGS)'

.PHONY: windows

$(WINDOWS_PREFIX)/built: packaging/static-libraries.sh | $(AFTER_SETUP)
	packaging/setup.sh build static windows
	mkdir -p $(@D)
	$(MINGW)-gcc-win32 -dumpspecs | sed s/-lmsvcrt/-lucrt/g > $(UCRT_SPECS)
	$(BUILD_WINDOWS_LIBRARIES) cjson libxml2 pcre2 xxhash
	touch $@

windows: $(WINDOWS_PREFIX)/built ## cross-build build/windows/rtest.exe, one file that needs no library
	+$(MAKE_FOR_WINDOWS)
