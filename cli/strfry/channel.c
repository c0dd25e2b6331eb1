#include "cli/strfry/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16
};

void channel_open(struct channel *channel, int in, int out)
{
    *channel = (struct channel){.open = true, .in = in, .out = out};
}

void channel_close(struct channel *channel)
{
    if (channel->open)
        close(channel->in);
    if (channel->open && channel->out != channel->in)
        close(channel->out);
    buffer_finish(&channel->received);
    *channel = (struct channel){0};
}

static bool wait_for(int descriptor, short events, int64_t deadline)
{
    int64_t left = deadline - clock_now().monotonic_ms;
    if (left <= 0)
        return false;
    int ready = poll(&(struct pollfd){descriptor, events, 0}, 1, (int)left);
    return ready > 0 || (ready < 0 && errno == EINTR);
}

bool channel_send(struct channel *channel, struct text line, int64_t deadline)
{
    for (size_t sent = 0; sent <= line.size;) {
        struct iovec parts[] = {{(char *)line.bytes + sent, line.size - sent}, {"\n", 1}};
        ssize_t size = writev(channel->out, parts, COUNT_OF(parts));
        if (size >= 0)
            sent += (size_t)size;
        else if (errno != EAGAIN || !wait_for(channel->out, POLLOUT, deadline))
            return false;
    }
    return true;
}

bool channel_receive(struct channel *channel, struct text *line, int64_t deadline)
{
    struct buffer *received = &channel->received;
    for (;;) {
        struct text text = buffer_text(received);
        const char *start = text.bytes + channel->taken;
        const char *stop = memchr(start, '\n', text.size - channel->taken);
        if (stop) {
            *line = (struct text){start, (size_t)(stop - start)};
            channel->taken += line->size + 1;
            return true;
        }
        if (channel->taken > 0)
            buffer_consume(received, channel->taken);
        channel->taken = 0;
        char *room = received->size <= CHANNEL_LINE_MAX ? buffer_room(received, CHUNK_SIZE) : NULL;
        if (!room || !wait_for(channel->in, POLLIN, deadline))
            return false;
        ssize_t size = read(channel->in, room, CHUNK_SIZE);
        if (size > 0)
            received->size += (size_t)size;
        else if (size == 0 || errno != EAGAIN)
            return false;
    }
}
