/* Which shard this job is. */
#ifndef RTEST_SHARD_DETECT_H
#define RTEST_SHARD_DETECT_H

#include "model/event.h"

/* Reads "K/N", where K counts from 1, or "auto", which asks the CI system's variables in `env`. */
bool shard_parse(const char *text, const str_list *env, struct shard *out, struct error *err);

/* Makes "auto" mean everything for an rtest that gets this environment, since it runs on one shard
 * only. */
void shard_hide(struct arena *arena, str_list *env);

/* For a script that every shard starts: has an rtest inside it run only this shard's part. */
void shard_hand_down(struct arena *arena, str_list *env, struct shard shard);

/* For that rtest. Returns "K/N" or NULL, and keeps it from the tests that this rtest starts. */
const char *shard_take_handed_down(struct arena *arena);

#endif
