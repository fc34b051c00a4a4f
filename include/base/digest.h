/* Digests of 128 bits, by xxHash. They guard against chance, and not against forgery. */
#ifndef RTEST_BASE_DIGEST_H
#define RTEST_BASE_DIGEST_H

#include "base/str.h"

enum {
    DIGEST_LENGTH = 32
};

/* Zeroed, it is the digest of nothing. */
struct digest {
    char hex[DIGEST_LENGTH + 1];
};

/* Each piece counts with its bounds, so "ab" and "c" differ from "a" and "bc". */
void digest_add(struct digest *digest, const void *bytes, size_t length);
/* NULL counts as "". */
void digest_add_text(struct digest *digest, const char *text);
void digest_add_list(struct digest *digest, const str_list *list);

struct digest digest_of_text(const char *text);

#endif
