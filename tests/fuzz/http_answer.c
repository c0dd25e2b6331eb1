/* What a server sends after "103 Early Hints". */
#include "daemon/follow/http_answer.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct http_answer answer;
    struct buffer body = {0};
    if (http_answer_read(&answer, (struct text){(const char *)bytes, size}, &body))
        require(answer.status >= 200 && answer.time >= 0 && body.size < size);
    else
        require(body.size == 0);
    buffer_finish(&body);
    return 0;
}
