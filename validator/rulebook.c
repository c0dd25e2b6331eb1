#include "validator/rulebook.h"

#include <stdio.h>

bool rulebook_wants_event(const struct library *library, const struct rules_reference *reference)
{
    const struct held_rules *held = library_find(library, false, &reference->id);
    return !reference->manifest && library_module(library, 0) && !(held && held->names_module);
}

static bool module_is_missing(struct finding *refusal, const struct id *digest)
{
    find(refusal, REASON_UNKNOWN_RULES,
         "its rules are the WebAssembly module with SHA-256 %s, which this validator does not "
         "hold; the operator can add it",
         id_hex(digest).text);
    return false;
}

static bool module_of_event(struct rulebook *rulebook, const struct library *library,
                            const struct event *event, struct finding *refusal)
{
    struct rule_system system;
    const char *fault = event->kind == KIND_RULE_SYSTEM ? rule_system_read(&system, event)
                                                        : "it is an event of another kind";
    if (!fault) {
        struct module *module = library_find_module(library, &system.module);
        if (!module)
            return module_is_missing(refusal, &system.module);
        if (!text_is(system.abi, SANKI_ABI_ID))
            fault = "its abi is not " SANKI_ABI_ID;
        else if (!module->fault[0] && !text_is(system.game, module->description.game))
            fault = "its module describes another game";
        else
            rulebook->module = module;
    }
    if (fault)
        find(refusal, REASON_UNKNOWN_RULES, "its Rule System %s cannot be used: %s",
             id_hex(&event->id).text, fault);
    return !fault;
}

bool rulebook_open(struct rulebook *rulebook, const struct library *library,
                   const struct rules_reference *reference, const struct event *event,
                   struct finding *refusal)
{
    const struct held_rules *held = library_find(library, reference->manifest, &reference->id);
    *rulebook = (struct rulebook){.native = held ? held->rules : NULL};
    if (held && held->names_module) {
        rulebook->module = library_find_module(library, &held->module);
        if (!rulebook->module)
            module_is_missing(refusal, &held->module);
    } else if (event) {
        module_of_event(rulebook, library, event, refusal);
    } else if (!held) {
        find(refusal, REASON_UNKNOWN_RULES,
             "this validator does not hold the %s %s; the operator can add %s",
             reference->manifest ? "manifest" : "Rule System", id_hex(&reference->id).text,
             reference->manifest ? "it" : "its module, or vouch that it is the reference rules");
    }

    if (rulebook->native) {
        rulebook->max_step = sanki_rules_info(rulebook->native).max_step;
        return true;
    }
    if (!rulebook->module)
        return false;
    rulebook->max_step = rulebook->module->description.max_step;
    if (rulebook->module->fault[0])
        find(refusal, REASON_MODULE_FAILED, "the module of its rules cannot run: %s",
             rulebook->module->fault);
    return !rulebook->module->fault[0];
}

static const char *described_position(const struct module_description *description,
                                      const char *first, const char *second)
{
    char pairing[2 * IDENTIFIER_MAX + 2];
    snprintf(pairing, sizeof pairing, "%s/%s", first, second);
    struct text list = buffer_text(&description->positions);
    for (const char *name = list.bytes; name < list.bytes + list.size;) {
        const char *position = name + strlen(name) + 1;
        if (strcmp(name, pairing) == 0)
            return position;
        name = position + strlen(position) + 1;
    }
    return NULL;
}

const char *rulebook_admits(const struct rulebook *rulebook, const struct game_session *session)
{
    struct lineup lineup;
    char feen[SANKI_FEEN_SIZE];
    const char *position = feen;
    lineup_of(&lineup, session);
    if (!rulebook->native)
        position = described_position(&rulebook->module->description, lineup.variants[0],
                                      lineup.variants[1]);
    else if (!sanki_initial_feen(rulebook->native, lineup.variants[0], lineup.variants[1], feen))
        position = NULL;
    if (!position)
        return "its rules have no such pair of variants";
    return text_is(session->event->content, position)
               ? NULL
               : "its content is not the initial position that the rules prescribe";
}
