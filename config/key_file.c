#include "config/key_file.h"

#include "nostr/nip19.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static struct signer *signer_of(struct text text)
{
    text = text_without(text, BYTE_ORDER_MARK);
    size_t start = 0;
    while (start < text.size && isspace((uint8_t)text.bytes[start]))
        start++;
    while (text.size > start && isspace((uint8_t)text.bytes[text.size - 1]))
        text.size--;
    struct id secret;
    bool parsed =
        nip19_parse(&secret, NIP19_SECRET, (struct text){text.bytes + start, text.size - start});
    struct signer *signer = parsed ? signer_create(secret.bytes) : NULL;
    explicit_bzero(&secret, sizeof secret);
    return signer;
}

struct signer *key_file_read(const char *path, struct buffer *error)
{
    char written[256];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file >= 0 ? read(file, written, sizeof written) : -1;
    struct signer *signer = size >= 0 ? signer_of((struct text){written, (size_t)size}) : NULL;
    if (size < 0)
        buffer_printf(error, "cannot read the key %s: %s", path, strerror(errno));
    else if (!signer)
        buffer_printf(error, "%s holds no secret key: expected 64 hex digits or an nsec", path);
    explicit_bzero(written, sizeof written);
    if (file >= 0)
        close(file);
    return signer;
}
