#include "cli/common/lines.h"

#include "cli/common/exit.h"
#include "kernel/sanki.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 17
};

struct filter {
    line_answer *answer;
    void *context;
    struct buffer in; /* between reads, the start of one line */
    struct buffer out;
};

static bool send_answers(struct buffer *out)
{
    if (out->failed) {
        warnx("out of memory");
        return false;
    }
    struct text text = buffer_text(out);
    buffer_clear(out);
    if (fwrite(text.bytes, 1, text.size, stdout) == text.size && fflush(stdout) == 0)
        return true;
    warn("standard output");
    return false;
}

static size_t cut_to_limit(size_t size)
{
    return size > SANKI_REQUEST_MAX ? (size_t)SANKI_REQUEST_MAX + 1 : size;
}

static bool answer_line(struct filter *filter, const char *start, const char *end)
{
    struct text line = {start, cut_to_limit((size_t)(end - start))};
    size_t answered = filter->out.size;
    if (!filter->answer(filter->context, line, &filter->out)) {
        filter->out.size = answered;
        send_answers(&filter->out);
        return false;
    }
    buffer_add_char(&filter->out, '\n');
    return filter->out.size < CHUNK_SIZE || send_answers(&filter->out);
}

/* Answers the lines that the `size` bytes just read at `fresh` complete. */
static bool answer_lines(struct filter *filter, const char *fresh, size_t size)
{
    const char *start = filter->in.bytes;
    const char *end = fresh + size;
    for (const char *stop; (stop = memchr(fresh, '\n', (size_t)(end - fresh)));) {
        if (!answer_line(filter, start, stop))
            return false;
        start = fresh = stop + 1;
    }
    filter->in.size = cut_to_limit((size_t)(end - start));
    if (start != filter->in.bytes)
        memmove(filter->in.bytes, start, filter->in.size);
    return send_answers(&filter->out);
}

static bool run(struct filter *filter)
{
    for (char *room; (room = buffer_room(&filter->in, CHUNK_SIZE));) {
        ssize_t size = read(STDIN_FILENO, room, CHUNK_SIZE);
        if (size == 0)
            return filter->in.size == 0 ||
                   (answer_line(filter, filter->in.bytes, room) && send_answers(&filter->out));
        if (size < 0 && errno != EINTR) {
            warn("standard input");
            return false;
        }
        if (size > 0 && !answer_lines(filter, room, (size_t)size))
            return false;
    }
    warnx("out of memory");
    return false;
}

int lines_serve(line_answer *answer, void *context)
{
    struct filter filter = {.answer = answer, .context = context};
    bool fine = run(&filter);
    buffer_finish(&filter.in);
    buffer_finish(&filter.out);
    return fine ? EXIT_FINE : EXIT_ERROR;
}
