#include "daemon/feed/watch_request.h"

#include "base/json.h"

bool watch_request_read(struct watch_request *request, struct text message)
{
    struct json json = json_of(message);
    struct json_string word;
    if (!json_array(&json) || !json_string(&json, &word) || !json_string_is(word, "WATCH"))
        return false;
    request->count = 0;
    while (json_next_element(&json))
        if (request->count == WATCHED_MAX || !json_string(&json, &word) ||
            !id_parse(&request->ids[request->count++], word.raw))
            json_fail(&json, "not an id");
    request->fault = json_end(&json) ? NULL : "invalid: WATCH takes up to 24 ids, in hex";
    return true;
}
