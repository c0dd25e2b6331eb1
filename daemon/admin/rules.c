/* The rule systems held, and those that sessions wait for. */
#include "modules/rules.h"

#include "daemon/admin/verbs.h"
#include "storage/listings.h"
#include "storage/pins.h"
#include "storage/subjects.h"
#include "validator/forms.h"

#include <cJSON.h>
#include <stdlib.h>

enum {
    UNKNOWN_RULES_MAX = 100
};

static void write_held(struct call *call, struct store *store)
{
    struct buffer text = {0};
    rules_write(call->library, &text);
    cJSON *held = cJSON_Parse(buffer_string(&text));
    buffer_finish(&text);
    cJSON *rules;
    cJSON_ArrayForEach(rules, held)
    {
        const char *hex = cJSON_GetStringValue(cJSON_GetObjectItem(rules, "id"));
        const char *form = cJSON_GetStringValue(cJSON_GetObjectItem(rules, "form"));
        struct id id;
        /* Sessions name a module only through a Rule System. */
        if (hex && form && strcmp(form, "module") != 0 && id_parse(&id, text_of(hex)))
            cJSON_AddNumberToObject(rules, "sessions", (double)store_pins(store, &id));
    }
    char *printed = cJSON_PrintUnformatted(held);
    buffer_printf(&call->answer, "\"held\":%s", printed ? printed : "");
    call->answer.failed |= !printed;
    free(printed);
    cJSON_Delete(held);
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
    write_held(call, store);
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
