/* A WebSocket client for loopback, light enough that a thousand leave the cores to the daemon. */
#pragma once

#include "base/buffer.h"

struct feed_socket {
    int descriptor;
    struct buffer in;
    size_t taken;
};

/* False when nothing listens there. */
bool feed_socket_open(struct feed_socket *socket, uint16_t port);
void feed_socket_close(struct feed_socket *socket);

/* The message is shorter than 64 KiB. False, here and below, when the connection is lost. */
bool feed_socket_send(struct feed_socket *socket, struct text message);

/* Waits for bytes. Messages taken before are no longer valid. */
bool feed_socket_read(struct feed_socket *socket);

/* False when no whole message has been read. */
bool feed_socket_take(struct feed_socket *socket, struct text *message);
