/* All that a relay sends: each input is read as a message, as NIP-11 and as NIP-77. */
#include "nostr/relay_message.h"
#include "nostr/negentropy.h"
#include "tests/fuzz/require.h"
#include "validator/clock_policy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool lies_in(struct text part, struct text whole)
{
    return part.size == 0 ||
           (part.bytes >= whole.bytes && part.bytes + part.size <= whole.bytes + whole.size);
}

/* Our own reply is a message too, which lists nothing and asks nothing. */
static void check_negentropy(struct text hex)
{
    struct buffer ids = {0};
    struct buffer reply = {0};
    struct buffer echo = {0};
    if (negentropy_read(hex, &ids, &reply) != NEGENTROPY_FAULT) {
        size_t listed = ids.size;
        require(listed % sizeof(struct id) == 0 && 2 * listed < hex.size);
        require(negentropy_read(buffer_text(&reply), &ids, &echo) == NEGENTROPY_DONE);
        require(ids.size == listed);
    }
    buffer_finish(&ids);
    buffer_finish(&reply);
    buffer_finish(&echo);
}

static void check_message(struct text text)
{
    struct event event = {0};
    struct relay_message message = relay_message_read(text, &event);
    require(lies_in(message.subject, text) && lies_in(message.text.raw, text));
    /* In a text this short, nothing nests past what either reader allows. */
    if (message.verb != RELAY_UNREADABLE && message.verb != RELAY_BAD_EVENT &&
        text.size < JSON_SKIP_DEPTH_MAX)
        require(json_is_valid(text));
    require(message.verb != RELAY_EVENT || message.event_size < text.size);
    if (relay_reason_is(&message, "pow:"))
        require(message.text.raw.size >= 4);
    check_negentropy(message.text.raw);
    event_finish(&event);
}

static void check_nip11(struct text text)
{
    struct nip11 nip11;
    bool read = nip11_read(&nip11, text);
    int64_t tolerance = advertised_by(&nip11).tolerance;
    require(tolerance >= 0 && tolerance <= 5);
    require(read || (tolerance == 0 && !advertised_by(&nip11).keeps_evidence));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text text = {(const char *)bytes, size};
    check_message(text);
    check_nip11(text);
    check_negentropy(text);
    return 0;
}
