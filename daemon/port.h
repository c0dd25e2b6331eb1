/* The feed's listening socket, which systemd holds for us while we restart. */
#pragma once

#include "config/config.h"

/* Returns the socket, and its port; or -1 after appending why to `error`. */
int port_open(const struct config *config, uint16_t *port, struct buffer *error);

/* Tells systemd that we are ready, and hands it a copy of the socket. */
void port_announce(int socket);
