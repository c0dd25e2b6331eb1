/* Whatever strfry sends, the plugin gives one answer that strfry can read, with the right id. */
#include "cli/strfry/policy.h"
#include "tests/fuzz/require.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* By the strict reader, on checked text: the value of a member that appears exactly once. */
static bool only_member(struct json object, const char *name, struct json *value)
{
    struct json_string key;
    unsigned found = 0;
    for (bool more = json_object(&object, &key); more; more = json_next_member(&object, &key)) {
        if (json_string_is(key, name)) {
            *value = object;
            found++;
        }
        json_skip(&object, JSON_SKIP_DEPTH_MAX);
    }
    return found == 1;
}

static bool id_of(struct json object, struct json_string *id)
{
    struct json value = {0};
    return only_member(object, "id", &value) && json_string(&value, id);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Resting for ever, the adviser opens no socket. */
    static struct policy policy = {
        .refuses_invalid = true,
        .adviser = {.socket = "/dev/null/plugin.sock", .rest_until = INT64_MAX}};
    policy.window = STRICT_WINDOW;
    require(policy.verifier || policy_init(&policy, NULL));

    struct text line = {(const char *)data, size};
    struct buffer out = {0};
    policy_answer(&policy, line, &out);
    struct text answer = buffer_text(&out);
    struct json_string echoed;
    require(answer.size < ANSWER_MAX && !memchr(answer.bytes, '\n', answer.size));
    require(json_is_valid(answer) && id_of(json_of(answer), &echoed));

    struct json event = {0};
    struct json_string id;
    if (json_is_valid(line) && only_member(json_of(line), "event", &event) && id_of(event, &id) &&
        id.raw.size <= INPUT_ID_MAX)
        require(text_equal(id.raw, echoed.raw));
    buffer_finish(&out);
    return 0;
}
