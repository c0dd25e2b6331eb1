/* The feed's listening socket, which systemd holds for us while we restart. */
#pragma once

#include "config/config.h"

struct port {
    int socket;      /* -1 when closed */
    uint16_t number; /* which the system chooses when the configuration says 0 */
    bool inherited;  /* systemd holds it already */
};

/* False after appending why to `error`. Close it either way. */
bool port_open(struct port *port, const struct config *config, struct buffer *error);
void port_close(struct port *port);

/* Tells systemd that we are ready, and hands it a copy of the socket. */
void port_announce(const struct port *port);
