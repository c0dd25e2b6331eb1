/* Every request gets one line of canonical JSON. */
#include "kernel/rules/canonical_json.h"
#include "kernel/sanki.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text response;
    char *answer = sanki_abi_call(sanki_rules_builtin(), (const char *)bytes, size, &response.size);
    response.bytes = answer;
    struct json json = json_of(response);
    struct buffer canonical = {0};
    if (!canonical_json(&json, &canonical) || !text_equal(buffer_text(&canonical), response))
        abort();
    buffer_finish(&canonical);
    free(answer);
    return 0;
}
