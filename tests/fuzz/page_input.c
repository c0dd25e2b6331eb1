/* A WATCH that is accepted is JSON, and a profile's name is always a clean JSON string. */
#include "base/json.h"
#include "daemon/feed/watch_request.h"
#include "storage/profiles.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text text = {(const char *)bytes, size};
    struct watch_request request;
    if (watch_request_read(&request, text) && !request.fault)
        require(json_is_valid(text) && request.count <= WATCHED_MAX);

    struct profile_name name = profile_name_read(text);
    struct buffer quoted = {0};
    buffer_add_json_string(&quoted, text_of(name.text));
    require(json_is_valid(buffer_text(&quoted)) && !strpbrk(name.text, "\n\r\x1b"));
    buffer_finish(&quoted);
    return 0;
}
