#include "modules/rules.h"

#include "base/log.h"
#include "modules/directory.h"
#include "validator/finding.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic uint64_t failures, disagreements;

struct module_counts rules_module_counts(void)
{
    return (struct module_counts){failures, disagreements};
}

static void note_failure(const struct module *module, const struct id *session, const char *why)
{
    failures++;
    log_line(LOG_WARNING, "module %s failed on session %s: %s", id_hex(&module->digest).text,
             id_hex(session).text, why);
}

static void note_disagreement(const struct module *module, const struct id *session,
                              const struct question *question)
{
    disagreements++;
    log_line(LOG_ERR,
             "module %s DISAGREES with the native kernel on session %s at cutoff %" PRIu64
             ": it gives %s, the native kernel %s. The module wins; please report this",
             id_hex(&module->digest).text, id_hex(session).text, question->cutoff,
             claim_text(&question->verdict).text, claim_text(&question->native).text);
}

struct library *rules_load(const struct config *config,
                           void (*answered)(void *context, const struct id *session), void *context,
                           struct buffer *error)
{
    struct listener listener = {answered, note_failure, note_disagreement, context};
    struct library *library = library_create();
    bool loaded = library != NULL;
    for (size_t i = 0; loaded && i < config->reference_id_count; i++)
        loaded = library_add_reference(library, &config->reference_ids[i]);
    if (!loaded)
        buffer_add_string(error, "out of memory");
    else if (config->rules_dir && (access(config->rules_dir, F_OK) == 0 || errno != ENOENT))
        loaded = rules_read_directory(library, config->rules_dir, &listener, error);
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
    const struct shelf *shelf;
    for (size_t i = 0; (shelf = library_shelf(library, i)); i++) {
        buffer_add_char(out, i == 0 ? '[' : ',');
        open_entry(out, shelf->manifest ? "manifest" : "rule_system", &shelf->id,
                   shelf->rules ? sanki_rules_info(shelf->rules).name : "", shelf->origin,
                   shelf->rules != NULL);
        if (shelf->names_module)
            buffer_printf(out, ",\"module\":\"%s\",\"module_held\":%s", id_hex(&shelf->module).text,
                          library_find_module(library, &shelf->module) ? "true" : "false");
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
