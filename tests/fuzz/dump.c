/* The dump reader ends on any input, and an event on a line of its own is never lost in silence. */
#include "cli/ctl/dump_reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool take(void *context, const struct event *event, struct dump_place place)
{
    damage_note(context, event);
    return place.line > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct event event = {0};
    struct buffer text = {0};
    event_begin(&event);
    event_end(&event, text_of(""));
    event_hash(&event, &event.id);
    buffer_add(&text, data, size);
    buffer_add_char(&text, '\n');
    event_write(&event, &text);

    char path[32];
    int file = memfd_create("dump", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct damage *damage = damage_create();
    struct withheld withheld = {0};
    withheld_read(&withheld, &event.id, (struct text){(const char *)data, size});
    struct dump_reader reader = {
        .take = take, .context = damage, .withheld = &withheld, .damage = damage};
    if (write(file, text.bytes, text.size) != (ssize_t)text.size ||
        (dump_read(&reader, path) && reader.events + damage_counts(damage).damaged == 0) ||
        !damage_assess(damage))
        abort();
    damage_destroy(damage);
    withheld_finish(&withheld);
    close(file);
    event_finish(&event);
    buffer_finish(&text);
    return 0;
}
