/*
 * Judges events, one a line, whose ids and signatures are taken on trust so that mutations reach
 * deep. Their order must not matter, and every story must be JSON. Seed it with small sessions.
 */
#include "validator/judge.h"
#include "tests/fuzz/require.h"
#include "validator/dump.h"
#include "validator/library.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    EVENTS_MAX = 256
};

static void ignore(void *reader, const struct event *event, const struct delivery *delivery)
{
    (void)reader, (void)event, (void)delivery;
}

static void tell(struct dump *dump, struct library *library, const struct id *session,
                 struct buffer *out)
{
    struct archive archive = dump_archive(dump);
    struct ruling ruling = {0};
    for (enum story_form form = STORY_FULL; form <= STORY_WATCHED; form++) {
        size_t start = out->size;
        require(judge_story(&archive, library, session, NULL, form, out));
        require(json_is_valid((struct text){out->bytes + start, out->size - start}));
    }
    require(judge_session(&archive, library, session, &ruling) && ruling.count > 0);
    for (size_t i = 0; i < ruling.count; i++) {
        require(ruling.judgements[i].reason != REASON_INCOMPLETE);
        judgement_write(&ruling.judgements[i], out);
    }
    require(judge_evidence(&archive, session, ignore, NULL));
    ruling_finish(&ruling);
}

static size_t events_read(struct event *events, struct dump *dump, struct text text)
{
    size_t count = 0;
    for (const char *at = text.bytes, *end = at + text.size; at < end && count < EVENTS_MAX;) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        struct json json = json_of((struct text){at, (size_t)((stop ? stop : end) - at)});
        at = stop ? stop + 1 : end;
        struct event *event = &events[count];
        if (event_read(event, &json) && !dump_signature(dump, &event->id))
            count += dump_add(dump, event);
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct event events[EVENTS_MAX];
    struct library *library = library_create();
    struct dump *records[] = {dump_create(1), dump_create(2)};
    struct archive archive = dump_archive(records[1]);
    for (size_t i = events_read(events, records[0], (struct text){(const char *)data, size});
         i-- > 0;) {
        struct judgement judgement;
        require(dump_add(records[1], &events[i]));
        judge_hopeless(&archive, library, &events[i], &judgement);
    }
    const struct id *session;
    for (size_t i = 0; (session = dump_session(records[0], i)); i++) {
        struct buffer told[2] = {{0}};
        tell(records[0], library, session, &told[0]);
        tell(records[1], library, session, &told[1]);
        require(text_equal(buffer_text(&told[0]), buffer_text(&told[1])));
        buffer_finish(&told[0]);
        buffer_finish(&told[1]);
    }
    dump_destroy(records[0]);
    dump_destroy(records[1]);
    library_release(library);
    return 0;
}
