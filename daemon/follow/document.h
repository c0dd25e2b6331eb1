/* Fetches a relay's NIP-11 document. */
#pragma once

#include "daemon/follow/dialer.h"
#include "daemon/follow/follower.h"

/* Set `follower`, and leave the rest zero. */
struct document {
    struct call call;
    struct follower *follower;
    struct description description;
    struct buffer body;
    bool awaited;
};

/* Calls follower_described once, perhaps before it returns, unless it is abandoned first. */
void document_fetch(struct document *document, struct dialer *dialer, const struct relay_url *url,
                    const char *address);
void document_abandon(struct document *document);
