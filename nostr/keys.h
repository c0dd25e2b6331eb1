/* BIP-340 signatures. */
#pragma once

#include "nostr/event.h"

/* Remembers parsed public keys, which saves an eighth of a check. For one thread at a time. */
struct verifier;

struct verifier *verifier_create(void);
void verifier_destroy(struct verifier *verifier);
bool verifier_check(struct verifier *verifier, const struct id *id, const struct id *pubkey,
                    const uint8_t sig[SIGNATURE_SIZE]);

/* A secret key. Any number of threads may sign with it. */
struct signer;

/* NULL when the bytes are no key, or memory ran out. */
struct signer *signer_create(const uint8_t secret[32]);
void signer_destroy(struct signer *signer);
const struct id *signer_pubkey(const struct signer *signer);

/* Sets pubkey, id and sig; the same event always gets the same. False when out of memory. */
bool signer_sign(const struct signer *signer, struct event *event);
