/* Ids and keys as people pass them around: NIP-19's bech32 names, or hex. */
#pragma once

#include "base/hex.h"

enum nip19_type {
    NIP19_PUBKEY, /* npub or nprofile */
    NIP19_SECRET, /* nsec */
    NIP19_EVENT   /* note or nevent */
};

/* Takes a name of that type, with or without "nostr:", or 64 hex digits in either case. */
bool nip19_parse(struct id *id, enum nip19_type type, struct text text);

/* Returned by value, so that nip19_npub(&key).text can be an argument. */
struct npub {
    char text[64];
};

struct npub nip19_npub(const struct id *pubkey);
