#include "daemon/feed/information.h"

#include "daemon/club/admission.h"
#include "daemon/club/bounds.h"
#include "daemon/feed/bounds.h"
#include "nostr/client_message.h"
#include "validator/admission.h"

#include <inttypes.h>

void information_write(const struct feed_parts *parts, struct buffer *out)
{
    struct id_hex key = id_hex(parts->pubkey);
    buffer_add_string(out, "{\"name\":");
    buffer_add_json_string(out, text_of(parts->config->feed_name));
    buffer_printf(out, ",\"description\":\"%s Sanki results and invalid-Conclusion notices\"",
                  parts->config->club ? "A timing relay, with validated" : "Validated");
    buffer_printf(out, ",\"pubkey\":\"%s\",\"self\":\"%s\"", key.text, key.text);
    buffer_add_string(out, ",\"supported_nips\":[1,11,42,45,67,70,77],\"version\":\"" SANKID_VERSION
                           "\"");
    buffer_printf(out,
                  ",\"limitation\":{\"max_message_length\":%d,\"max_subscriptions\":%d"
                  ",\"max_filters\":%d,\"max_subid_length\":%d,\"max_event_tags\":%d"
                  ",\"auth_required\":false,\"payment_required\":false,\"restricted_writes\":true",
                  MESSAGE_SIZE_MAX, SUBSCRIPTIONS_MAX, FILTERS_MAX, SUBSCRIPTION_ID_MAX,
                  EVENT_TAGS_MAX);
    if (parts->config->club) {
        buffer_add_char(out, ',');
        window_write(STRICT_WINDOW, out);
    }
    if (parts->config->club && parts->config->min_pow > 0)
        buffer_printf(out, ",\"min_pow_difficulty\":%" PRId64, parts->config->min_pow);
    buffer_add_char(out, '}');
    if (parts->config->club)
        admission_describe(parts->admission, out);
    buffer_add_string(out, "}\n");
}
