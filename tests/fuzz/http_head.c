/* A head ends where it says, and its key is safe to write into a handshake. */
#include "daemon/feed/http_head.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    struct http_head head;
    struct http_head again;
    if (http_head_read(&head, (struct text){text, size}) != HEAD_READ)
        return 0;
    if (head.size > size ||
        http_head_read(&again, (struct text){text, head.size - 1}) != HEAD_INCOMPLETE ||
        http_head_read(&again, (struct text){text, head.size}) != HEAD_READ)
        abort();
    for (size_t i = 0; i < head.key.size; i++)
        if (head.key.bytes[i] <= ' ')
            abort();
    return 0;
}
