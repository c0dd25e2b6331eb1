/* Bytes give the same messages and control frames, whether they come at once or one by one. */
#include "daemon/feed/frames.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Adds each whole message and control frame to `out`, as a frame. */
static bool transcribe(struct text input, size_t step, struct buffer *out)
{
    struct buffer copy = {0};
    struct buffer message = {0};
    struct frames frames = {0};
    struct piece piece = {.type = PIECE_NONE};
    buffer_add(&copy, input.bytes, input.size);
    for (size_t taken = 0; taken < copy.size && piece.type != PIECE_BROKEN;) {
        char *at = copy.bytes + taken;
        piece = frames_read(&frames, &at,
                            step < copy.size - taken ? at + step : copy.bytes + copy.size);
        require(at > copy.bytes + taken);
        taken = (size_t)(at - copy.bytes);
        if (piece.type == PIECE_OF_MESSAGE || piece.type == PIECE_ENDS_MESSAGE)
            buffer_add(&message, piece.text.bytes, piece.text.size);
        if (piece.type == PIECE_CONTROL)
            frames_write(out, piece.opcode, &piece.text, 1);
        if (piece.type == PIECE_ENDS_MESSAGE) {
            frames_write(out, OPCODE_TEXT, (struct text[]){buffer_text(&message)}, 1);
            buffer_clear(&message);
        }
    }
    buffer_finish(&copy);
    buffer_finish(&message);
    return piece.type != PIECE_BROKEN;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text input = {(const char *)bytes, size};
    struct buffer at_once = {0};
    struct buffer one_by_one = {0};
    struct buffer again = {0};
    require(transcribe(input, size, &at_once) == transcribe(input, 1, &one_by_one));
    require(text_equal(buffer_text(&at_once), buffer_text(&one_by_one)));
    require(transcribe(buffer_text(&at_once), 7, &again));
    require(text_equal(buffer_text(&at_once), buffer_text(&again)));
    buffer_finish(&at_once);
    buffer_finish(&one_by_one);
    buffer_finish(&again);
    return 0;
}
