/* Fetches a relay's NIP-11 document. */
#pragma once

#include "daemon/follow/dialer.h"
#include "daemon/follow/follower.h"

/* Set `follower`, and leave the rest zero. */
struct nip11_fetch {
    struct dialed dialed;
    struct follower *follower;
    struct description description;
    struct buffer body;
    bool awaited;
};

/* Calls follower_described once, perhaps before it returns, unless it is abandoned first. */
void nip11_fetch_start(struct nip11_fetch *fetch, struct dialer *dialer,
                       const struct relay_url *url, const char *address);
void nip11_fetch_abandon(struct nip11_fetch *fetch);
