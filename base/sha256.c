#include "base/sha256.h"

/* OpenSSL 3's EVP interface loads providers and can fail to allocate; this one does neither. */
#define OPENSSL_API_COMPAT 0x10100000L
#include <openssl/sha.h>

struct id sha256(const void *bytes, size_t size)
{
    struct id digest;
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, bytes, size);
    SHA256_Final(digest.bytes, &context);
    return digest;
}
