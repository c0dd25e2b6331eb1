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

static void open_entry(struct buffer *out, const char *form, const struct id *id, const char *name,
                       const char *origin, bool native)
{
    buffer_printf(
        out, "{\"form\":\"%s\",\"id\":\"%s\",\"origin\":\"%s\",\"engine\":\"%s\",\"name\":", form,
        id_hex(id).text, origin, native ? "native" : "module");
    buffer_add_json_string(out, text_of(name));
}

void rules_write(const struct library *library, struct buffer *out)
{
    const struct held_rules *held;
    for (size_t i = 0; (held = library_rules(library, i)); i++) {
        buffer_add_char(out, i == 0 ? '[' : ',');
        open_entry(out, held->manifest ? "manifest" : "rule_system", &held->id,
                   held->rules ? sanki_rules_info(held->rules).name : "", held->origin,
                   held->rules != NULL);
        if (held->names_module)
            buffer_printf(out, ",\"module\":\"%s\",\"module_held\":%s", id_hex(&held->module).text,
                          library_find_module(library, &held->module) ? "true" : "false");
        buffer_add_char(out, '}');
    }
    const struct module *module;
    for (size_t i = 0; (module = library_module(library, i)); i++) {
        buffer_add_char(out, ',');
        open_entry(out, "module", &module->digest, module->description.game, "file", false);
        if (module->fault[0]) {
            buffer_add_string(out, ",\"fault\":");
            buffer_add_json_string(out, text_of(module->fault));
        }
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}
