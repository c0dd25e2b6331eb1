#include "bench/feed_socket.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    TEXT_FRAME = 0x81,
    PING_FRAME = 0x89,
    PONG_FRAME = 0x8a
};

static int connect_to(uint16_t port)
{
    static const int on = 1;
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (descriptor < 0)
        return -1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

bool feed_socket_open(struct feed_socket *socket, uint16_t port)
{
    static const char request[] = "GET / HTTP/1.1\r\nhost: 127.0.0.1\r\nupgrade: websocket\r\n"
                                  "connection: upgrade\r\nsec-websocket-version: 13\r\n"
                                  "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    *socket = (struct feed_socket){.descriptor = connect_to(port)};
    if (socket->descriptor < 0)
        return false;
    if (write(socket->descriptor, request, strlen(request)) > 0 && feed_socket_read(socket) &&
        text_starts(buffer_text(&socket->in), "HTTP/1.1 101")) {
        /* Its first use would otherwise be timed, and a virtual machine's is slow. */
        memset(socket->in.bytes, 0, socket->in.capacity);
        buffer_clear(&socket->in);
        return true;
    }
    feed_socket_close(socket);
    return false;
}

void feed_socket_close(struct feed_socket *socket)
{
    close(socket->descriptor);
    buffer_finish(&socket->in);
}

static bool send_frame(struct feed_socket *socket, uint8_t type, struct text payload)
{
    /* The mask is zero, which leaves the payload as it is. */
    uint8_t header[8] = {type, (uint8_t)(0x80 | payload.size)};
    bool extended = payload.size > 125;
    if (extended)
        memcpy(header + 1, (uint8_t[]){0xfe, (uint8_t)(payload.size >> 8), (uint8_t)payload.size},
               3);
    struct iovec parts[] = {{header, extended ? 8 : 6}, {(char *)payload.bytes, payload.size}};
    return sendmsg(socket->descriptor, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
                   MSG_NOSIGNAL) > 0;
}

bool feed_socket_send(struct feed_socket *socket, struct text message)
{
    return send_frame(socket, TEXT_FRAME, message);
}

bool feed_socket_read(struct feed_socket *socket)
{
    buffer_consume(&socket->in, socket->taken);
    socket->taken = 0;
    char *room = buffer_room(&socket->in, READ_SIZE);
    ssize_t size = room ? read(socket->descriptor, room, READ_SIZE) : -1;
    socket->in.size += size > 0 ? (size_t)size : 0;
    return size > 0;
}

bool feed_socket_take(struct feed_socket *socket, struct text *message)
{
    for (size_t left; (left = socket->in.size - socket->taken) >= 2;) {
        const uint8_t *frame = (const uint8_t *)socket->in.bytes + socket->taken;
        size_t header = frame[1] < 126 ? 2 : frame[1] == 126 ? 4 : 10;
        size_t size = header == 2 ? frame[1] : 0;
        for (size_t i = 2; i < header && i < left; i++)
            size = size << 8 | frame[i];
        if (left < header + size)
            return false;
        *message = (struct text){(const char *)frame + header, size};
        socket->taken += header + size;
        if (frame[0] != PING_FRAME)
            return true;
        send_frame(socket, PONG_FRAME, *message);
    }
    return false;
}
