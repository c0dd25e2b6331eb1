/* The rule systems held, and those that sessions wait for. */
#include "daemon/admin/verbs.h"
#include "storage/listings.h"
#include "storage/pins.h"
#include "storage/subjects.h"
#include "validator/forms.h"
#include "validator/library.h"

enum {
    UNKNOWN_RULES_MAX = 100
};

static void open_entry(struct buffer *out, const char *form, const struct id *id, const char *name,
                       const char *origin, bool native)
{
    buffer_printf(
        out, "{\"form\":\"%s\",\"id\":\"%s\",\"origin\":\"%s\",\"engine\":\"%s\",\"name\":", form,
        id_hex(id).text, origin, native ? "native" : "module");
    buffer_add_json_string(out, text_of(name));
}

static void write_held(struct buffer *out, struct store *store, const struct library *library)
{
    const struct held_rules *held;
    for (size_t i = 0; (held = library_rules(library, i)); i++) {
        buffer_add_string(out, i == 0 ? "\"held\":[" : ",");
        open_entry(out, held->manifest ? "manifest" : "rule_system", &held->id,
                   held->rules ? sanki_rules_info(held->rules).name : "", held->origin,
                   held->rules != NULL);
        if (held->names_module)
            buffer_printf(out, ",\"module\":\"%s\",\"module_held\":%s", id_hex(&held->module).text,
                          library_find_module(library, &held->module) ? "true" : "false");
        buffer_printf(out, ",\"sessions\":%lld}", (long long)store_pins(store, &held->id));
    }
    /* Sessions name a module only through a Rule System, so it has no count of them. */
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

static void write_unknown(struct buffer *out, struct store *store,
                          const struct unknown_rules *rules)
{
    struct event event = {0};
    struct rule_system system;
    buffer_printf(out, "{\"id\":\"%s\",\"sessions\":%lld,\"module\":", id_hex(&rules->id).text,
                  (long long)rules->sessions);
    if (store_load_event(store, store_subject(store, &rules->id).event, &event) &&
        event.kind == KIND_RULE_SYSTEM && !rule_system_read(&system, &event))
        buffer_printf(out,
                      "\"%s\",\"advice\":\"put the module with SHA-256 %s in the rules directory",
                      id_hex(&system.module).text, id_hex(&system.module).text);
    else
        buffer_add_string(out, "null,\"advice\":\"if this is a manifest's digest, put the manifest"
                               " and its GGN documents in the rules directory; if a Rule System's"
                               " id, import that event and put its module there");
    buffer_add_string(out, ", and reload. If you know it to be a Rule System for the reference"
                           " rules, add it as a reference_id instead\"}");
    event_finish(&event);
}

static void list_rules(struct call *call, struct store *store)
{
    struct unknown_rules unknown[UNKNOWN_RULES_MAX];
    size_t count = store_unknown_rules(store, unknown, COUNT_OF(unknown));
    write_held(&call->answer, store, call->library);
    buffer_add_string(&call->answer, ",\"unknown\":[");
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(&call->answer, i ? "," : "");
        write_unknown(&call->answer, store, &unknown[i]);
    }
    buffer_add_char(&call->answer, ']');
}

void admin_rules(struct call *call)
{
    buffer_add_string(&call->answer, "\"directory\":");
    buffer_add_json_string(&call->answer, text_of(call->parts->config->rules_dir));
    buffer_add_char(&call->answer, ',');
    call_read(call, list_rules);
}
