/*
 * The stories that pages are watching. Each is told once for each change, by the public reader,
 * however many watch it.
 */
#pragma once

#include "daemon/feed/feed.h"

#include <libwebsockets.h>

/* What a watched story shows to its watchers. */
struct story {
    struct id id;
    struct buffer text;        /* empty until it is told, or when memory was needed for others */
    lws_dll2_owner_t audience; /* the caller's list */
};

/* The text is new. Its first `kept` bytes are those of the last, and end with a whole character. */
typedef void story_listener(struct story *story, size_t kept);

/* NULL when out of memory. */
struct stories *stories_create(const struct feed_parts *parts, story_listener *told);

/* After every story was released and the jobs are done. */
void stories_destroy(struct stories *stories);

/* Submits no more jobs. */
void stories_stop(struct stories *stories);

/* NULL when out of memory, or when very many are watched and this one is new and not `assured`. */
struct story *stories_open(struct stories *stories, const struct id *id, bool assured);

/* Frees the story if it has no audience. */
void story_release(struct story *story);

/* Has a story told that has no text. */
void story_request(struct story *story);

/* Something was stored or judged under this id. */
void stories_touch(struct stories *stories, const struct id *id);

/* Whether a change has waited for seconds to be told. */
bool stories_are_delayed(const struct stories *stories);
