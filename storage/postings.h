/*
 * The feed's index. A served event has one posting for POSTING_ANY, one for its author and one
 * for each single-letter tag. Keys are short hashes, so what they find must still be matched.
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
