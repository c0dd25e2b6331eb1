#pragma once

#include "daemon/feed/state.h"

/* Answers a GET, now or when its job is done. `information`: the client asks for NIP-11. */
void routes_answer(struct connection *connection, struct text path, bool information);
