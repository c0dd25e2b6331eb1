#include "nostr/keys.h"

#include <secp256k1.h>
#include <secp256k1_preallocated.h>
#include <secp256k1_schnorrsig.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    PARSED_KEYS = 16384
};

struct parsed_key {
    struct id pubkey;
    secp256k1_xonly_pubkey parsed;
    bool filled;
};

struct verifier {
    secp256k1_context *context;
    struct parsed_key keys[PARSED_KEYS];
};

struct signer {
    secp256k1_context *context;
    secp256k1_keypair keypair;
    struct id pubkey;
};

/* The library aborts when its own allocation fails, so the context lies behind its owner. */
static void *allocate_with_context(size_t size, unsigned flags, secp256k1_context **context)
{
    size = (size + 63) / 64 * 64;
    char *memory = calloc(1, size + secp256k1_context_preallocated_size(flags));
    *context = memory ? secp256k1_context_preallocated_create(memory + size, flags) : NULL;
    return memory;
}

struct verifier *verifier_create(void)
{
    secp256k1_context *context;
    struct verifier *verifier =
        allocate_with_context(sizeof *verifier, SECP256K1_CONTEXT_VERIFY, &context);
    if (verifier)
        verifier->context = context;
    return verifier;
}

void verifier_destroy(struct verifier *verifier)
{
    if (verifier)
        secp256k1_context_preallocated_destroy(verifier->context);
    free(verifier);
}

static bool holds(const struct parsed_key *key, const struct id *pubkey)
{
    return key->filled && id_equal(&key->pubkey, pubkey);
}

bool verifier_check(struct verifier *verifier, const struct id *id, const struct id *pubkey,
                    const uint8_t sig[SIGNATURE_SIZE])
{
    size_t place = (size_t)(pubkey->bytes[30] << 8 | pubkey->bytes[31]) % PARSED_KEYS;
    struct parsed_key *key = &verifier->keys[place];
    /* Two players who share a place would put each other out at every move. */
    struct parsed_key *spare = &verifier->keys[place ^ 1];
    if (holds(spare, pubkey)) {
        key = spare;
    } else if (!holds(key, pubkey)) {
        if (key->filled)
            *spare = *key;
        key->pubkey = *pubkey;
        key->filled = secp256k1_xonly_pubkey_parse(verifier->context, &key->parsed, pubkey->bytes);
    }
    return key->filled && secp256k1_schnorrsig_verify(verifier->context, sig, id->bytes,
                                                      sizeof id->bytes, &key->parsed);
}

struct signer *signer_create(const uint8_t secret[32])
{
    secp256k1_context *context;
    struct signer *signer = allocate_with_context(sizeof *signer, SECP256K1_CONTEXT_SIGN, &context);
    if (!signer)
        return NULL;
    signer->context = context;
    uint8_t blinding[32];
    secp256k1_xonly_pubkey pubkey;
    if (getrandom(blinding, sizeof blinding, 0) != sizeof blinding ||
        !secp256k1_context_randomize(context, blinding) ||
        !secp256k1_keypair_create(context, &signer->keypair, secret) ||
        !secp256k1_keypair_xonly_pub(context, &pubkey, NULL, &signer->keypair) ||
        !secp256k1_xonly_pubkey_serialize(context, signer->pubkey.bytes, &pubkey)) {
        signer_destroy(signer);
        return NULL;
    }
    return signer;
}

void signer_destroy(struct signer *signer)
{
    if (!signer)
        return;
    secp256k1_context_preallocated_destroy(signer->context);
    explicit_bzero(signer, sizeof *signer);
    free(signer);
}

const struct id *signer_pubkey(const struct signer *signer)
{
    return &signer->pubkey;
}

bool signer_sign(const struct signer *signer, struct event *event)
{
    event->pubkey = signer->pubkey;
    return event_hash(event, &event->id) &&
           secp256k1_schnorrsig_sign32(signer->context, event->sig, event->id.bytes,
                                       &signer->keypair, NULL);
}
