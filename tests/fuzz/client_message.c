/* What is accepted is JSON and complete, and a name can always be sent back in a reply. */
#include "nostr/client_message.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool is_complete(const struct client_message *message, size_t size)
{
    if (message->verb == CLIENT_EVENT)
        return message->event_size < size;
    return message->verb != CLIENT_UNKNOWN && message->name.size > 0 &&
           (message->filters.count > 0) ==
               (message->verb == CLIENT_REQ || message->verb == CLIENT_COUNT ||
                message->verb == CLIENT_NEG_OPEN);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text text = {(const char *)bytes, size};
    struct client_message message = {0};
    struct buffer name = {0};
    bool read = client_message_read(&message, text);
    if (read == (message.error != NULL) ||
        (read && !(json_is_valid(text) && is_complete(&message, size))))
        abort();
    if (message.name.bytes) {
        buffer_add_json_string(&name, message.name);
        if (!json_is_valid(buffer_text(&name)))
            abort();
    }
    buffer_finish(&name);
    client_message_finish(&message);
    return 0;
}
