/* Any file gives usable settings, or a message that is fit for a log and names a line. */
#include "config/config.h"

#include "nostr/nip19.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool is_usable(const struct config *config)
{
    bool usable = config->settle >= 0 && config->outbox_size > 0 && config->listen_host[0];
    for (size_t i = 0; i < config->relay_count; i++)
        usable &= config->relays[i].url.port && config->relays[i].public_url.name[0];
    return usable;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char path[32];
    struct buffer error = {0};
    int file = memfd_create("config", 0);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct config *config =
        config_load(&(struct config_arguments){.file = path, .state_dir = "state"}, &error);
    if (config ? !is_usable(config)
               : !text_starts(buffer_text(&error), path) || strchr(buffer_string(&error), '\n'))
        abort();
    config_destroy(config);
    buffer_finish(&error);
    close(file);

    struct id id;
    struct id again;
    if (nip19_parse(&id, NIP19_PUBKEY, (struct text){(const char *)bytes, size}) &&
        (!nip19_parse(&again, NIP19_PUBKEY, text_of(nip19_npub(&id).text)) ||
         !id_equal(&id, &again)))
        abort();
    return 0;
}
