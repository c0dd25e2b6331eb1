/* What a relay's NIP-11 document makes it, for the judgement. */
#pragma once

#include "nostr/nip11.h"

/* The seconds that it admits into the past; 0 when it is no clock. */
int64_t advertised_tolerance(const struct nip11 *nip11);

/* It honours neither deletion requests nor expiration. */
bool advertises_keeping_evidence(const struct nip11 *nip11);
