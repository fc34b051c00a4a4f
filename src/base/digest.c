#include "base/digest.h"

#include <xxhash.h>

void digest_add(struct digest *digest, const void *bytes, size_t length)
{
    XXH128_canonical_t parts[2];
    XXH128_canonicalFromHash(&parts[0], XXH3_128bits(digest->hex, strlen(digest->hex)));
    XXH128_canonicalFromHash(&parts[1], XXH3_128bits(bytes, length));
    XXH128_canonicalFromHash(&parts[0], XXH3_128bits(parts, sizeof parts));
    for (size_t i = 0; i < DIGEST_LENGTH; i++)
        digest->hex[i] = "0123456789abcdef"[parts[0].digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    digest->hex[DIGEST_LENGTH] = '\0';
}

void digest_add_text(struct digest *digest, const char *text)
{
    digest_add(digest, str_or(text, ""), strlen(str_or(text, "")));
}

void digest_add_list(struct digest *digest, const str_list *list)
{
    digest_add(digest, &list->count, sizeof list->count);
    VEC_EACH (text, list)
        digest_add_text(digest, *text);
}

struct digest digest_of_text(const char *text)
{
    struct digest digest = {""};
    digest_add_text(&digest, text);
    return digest;
}
