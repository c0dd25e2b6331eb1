/* Opens connections through libwebsockets: directly, with no redirects, and with verified TLS. */
#pragma once

#include "config/config.h"

#include <libwebsockets.h>

/* One for each set of trusted certificates. A list, which lasts as long as the lws context. */
struct dialer;

/* Finds or adds the one for that relay, and reads its certificates again. NULL with an `error`. */
struct dialer *dialer_for(struct dialer **list, struct lws_context *context,
                          const struct relay_config *relay, struct buffer *error);
void dialers_destroy(struct dialer *list);

/* Embedded in whatever owns a connection. */
struct dialed {
    int (*callback)(struct dialed *dialed, enum lws_callback_reasons reason, void *in, size_t size);
    struct lws *wsi;   /* NULL when there is none */
    int status;        /* of the HTTP answer, or 0 */
    char failure[200]; /* for people: what would explain its end so far */
};

/* A WebSocket, or else an HTTP GET. On false the callback may already have had the error. */
bool dialed_open(struct dialed *dialed, struct dialer *dialer, const struct relay_url *url,
                 const char *address, bool websocket);

/* Lifts libwebsockets' own time-out, which is shorter than ours. Call it every second. */
void dialed_wait_on(struct dialed *dialed);

/* Closes it soon. The callback hears no more of it. */
void dialed_abandon(struct dialed *dialed);
