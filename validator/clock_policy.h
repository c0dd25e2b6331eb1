/* What a relay's NIP-11 document makes it, for the judgement. */
#pragma once

#include "nostr/nip11.h"

/* {0} advertises nothing. A relay that names no start is believed from when we first read it. */
struct advertised {
    int64_t tolerance; /* the seconds that it admits into the past; 0 when it is no clock */
    bool keeps_evidence;
    bool names_start; /* it has been both, without a break, from `since` */
    int64_t since;
};

struct advertised advertised_by(const struct nip11 *nip11);
