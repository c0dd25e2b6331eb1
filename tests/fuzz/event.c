/* Whatever reads as an event keeps its id through both stored forms; any bytes may be unpacked. */
#include "nostr/packed.h"
#include "nostr/url.h"
#include "validator/admission.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_same(struct event *event, const struct id *id)
{
    struct id again;
    if (!event_hash(event, &again) || !id_equal(id, &again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = {(const char *)data, size};
    struct json json = json_of(text);
    struct event event = {0};
    struct buffer bytes = {0};
    struct id id;
    struct relay_url url;
    struct refusal refusal;
    relay_url_parse(&url, text);
    if (event_read(&event, &json) && event_hash(&event, &id)) {
        admit_form(&event, &refusal);
        event_pack(&event, &bytes);
        if (!event_unpack(&event, buffer_text(&bytes)))
            abort();
        require_same(&event, &id);
        buffer_clear(&bytes);
        event_write(&event, &bytes);
        json = json_of(buffer_text(&bytes));
        if (!event_read(&event, &json) || !json_end(&json))
            abort();
        require_same(&event, &id);
    } else if (event_unpack(&event, text)) {
        event_write(&event, &bytes);
    }
    event_finish(&event);
    buffer_finish(&bytes);
    return 0;
}
