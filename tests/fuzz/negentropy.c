/* Whatever a client says, the relay's answer is bounded, and is a message that can be read. */
#include "nostr/negentropy.h"
#include "base/sha256.h"
#include "nostr/negentropy_relay.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum {
    RECORDS = 600,
    ANSWER_SIZE = 4096
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct negentropy_record records[RECORDS];
    if (records[RECORDS - 1].created_at == 0) {
        for (size_t i = 0; i < RECORDS; i++)
            records[i] = (struct negentropy_record){i / 7, sha256(&i, sizeof i)};
        negentropy_sort(records, RECORDS);
    }
    struct buffer hex = {0};
    struct buffer answer = {0};
    struct buffer ids = {0};
    struct buffer reply = {0};
    buffer_add_hex(&hex, bytes, size);
    if (negentropy_answer(records, RECORDS, buffer_text(&hex), ANSWER_SIZE, &answer)) {
        require(answer.size < 2 * (size_t)ANSWER_SIZE);
        require(negentropy_read(buffer_text(&answer), &ids, &reply) != NEGENTROPY_FAULT);
    }
    buffer_finish(&hex);
    buffer_finish(&answer);
    buffer_finish(&ids);
    buffer_finish(&reply);
    return 0;
}
