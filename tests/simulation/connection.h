/* Between a follower and a relay: the network, and the relay's side of NIP-01, 11 and 42. */
#pragma once

#include "tests/simulation/node.h"

/* Starts a follower of that relay, unless its settings let the present one stay. NULL stops it. */
void connection_follow(struct node *node, bool elsewhere, const struct relay_config *config);

/* Says goodbye, which may submit items. */
void connections_stop(struct node *node);
void connections_destroy(struct node *node);
void connections_wake(struct node *node);
bool connections_are_live(const struct node *node);

/* What is already in the node's socket is still read. Unless `noticed`, the rest is silence. */
void connections_break(struct node *node, bool noticed);
void connections_push(const struct post *post, bool elsewhere);
