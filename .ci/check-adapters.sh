#!/bin/sh
# Only an adapter may know a framework's names, flags and variables. The rest of rtest asks
# include/framework/framework.h, and src/framework/framework.c lists the adapters.
set -eu

knowledge='(^|[^A-Za-z_])(gtest|GTEST|TESTBRIDGE|DISABLED|opencl_cts|catch2|doctest|boost_test|BOOST_TEST|pytest|PYTEST)_'
knowledge="$knowledge"'|--gtest|XML_OUTPUT_FILE|[[] +(RUN|OK|FAILED|SKIPPED) +[]]|"framework/[a-z0-9_]+/'
knowledge="$knowledge"'|framework_named[(]"|str_equal[(].*framework->(name|key), "'

find src include -name '*.[ch]' ! -path '*/framework/*/*' ! -path src/framework/framework.c \
    -exec awk -v knowledge="$knowledge" '
$0 ~ knowledge {
    printf "%s:%d: this belongs in an adapter:%s\n", FILENAME, FNR, $0
    failed = 1
}
END { exit failed }
' {} +
