/*
 * The feed's index. A served event has one posting for POSTING_ANY, one for its author and one
 * for each single-letter tag. Keys are short hashes, so what they find must still be matched.
 *
 * A posting may cost a page, so those of an event with many tags are added and removed a few at a
 * time, in later transactions. Until then the event is partly posted, or its postings lead nowhere.
 */
#pragma once

#include "nostr/event.h"
#include "storage/store.h"

enum {
    POSTING_ANY = 0
};

int32_t posting_key_of_author(const struct id *pubkey);
int32_t posting_key_of_tag(char letter, struct text value);

size_t postings_count(const struct event *event);

void store_add_postings(struct store *store, int64_t no, const struct event *event);
void store_remove_postings(struct store *store, int64_t no, const struct event *event);

/* Does a little of what was put off. False when there was nothing to do. */
bool store_settle_postings(struct store *store);

/* The least number above `after` of an event that some of its tags don't lead to yet; or 0. */
int64_t store_next_partly_posted(struct store *store, int64_t after);
