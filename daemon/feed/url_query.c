#include "daemon/feed/url_query.h"

#include <libwebsockets.h>

const char *url_query_read(struct text query, url_parameter_reader *read, void *context)
{
    const char *fault = NULL;
    struct buffer decoded = {0};
    while (query.size > 0 && !fault) {
        struct text name;
        struct text value;
        text_cut(query, '&', &name, &query);
        text_cut(name, '=', &name, &value);
        buffer_clear(&decoded);
        buffer_add(&decoded, value.bytes, value.size);
        const char *encoded = buffer_string(&decoded);
        if (decoded.failed)
            fault = "out of memory";
        else if (lws_urldecode(decoded.bytes, encoded, (int)value.size + 1) != 0)
            fault = "a % in the query must be followed by two hex digits";
        else
            fault = read(context, name, text_of(decoded.bytes));
    }
    buffer_finish(&decoded);
    return fault;
}
