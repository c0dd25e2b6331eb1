#include "modules/rules.h"

#include "base/log.h"
#include "modules/directory.h"

#include <errno.h>
#include <unistd.h>

struct library *rules_load(const struct config *config,
                           void (*answered)(void *context, const struct id *session), void *context,
                           struct buffer *error)
{
    struct module_wakeup wakeup = {answered, context};
    struct library *library = library_create();
    bool loaded = library != NULL;
    for (size_t i = 0; loaded && i < config->reference_id_count; i++)
        loaded = library_add_reference(library, &config->reference_ids[i]);
    if (!loaded)
        buffer_add_string(error, "out of memory");
    else if (config->rules_dir && (access(config->rules_dir, F_OK) == 0 || errno != ENOENT))
        loaded = rules_read_directory(library, config->rules_dir, &wakeup, error);
    if (!loaded) {
        library_release(library);
        return NULL;
    }
    const struct module *module;
    for (size_t i = 0; (module = library_module(library, i)); i++)
        if (module->fault[0])
            log_line(LOG_ERR, "module %s cannot run: %s", id_hex(&module->digest).text,
                     module->fault);
    return library;
}
