#include "validator/library.h"

#include "base/sha256.h"
#include "kernel/rules/document.h"

#include <stdatomic.h>
#include <stdlib.h>

static const char reference_rule_system[] =
    "000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322";
static const char reference_manifest[] =
    "77fdae02bbdfa49b97d0c4f67b7990811e564293263eec40668618679c5a94ea";

struct rules_document {
    struct id digest;
    struct buffer text;
};

struct library {
    atomic_uint holders;
    struct buffer entries;   /* struct held_rules */
    struct buffer modules;   /* struct module * */
    struct buffer documents; /* struct rules_document */
};

static struct rules_document *document_at(const struct library *library, size_t index)
{
    struct rules_document *documents = (struct rules_document *)library->documents.bytes;
    return index < library->documents.size / sizeof *documents ? &documents[index] : NULL;
}

static void free_rules(const struct sanki_rules *rules)
{
    if (rules != sanki_rules_builtin())
        sanki_rules_free((struct sanki_rules *)rules);
}

/* The first rule system to take a name keeps it. */
static bool add_entry(struct library *library, struct held_rules held)
{
    bool taken = library_find(library, held.manifest, &held.id);
    if (!taken)
        buffer_add(&library->entries, &held, sizeof held);
    if (taken || library->entries.failed)
        free_rules(held.rules);
    return !library->entries.failed;
}

struct library *library_create(void)
{
    struct library *library = calloc(1, sizeof *library);
    if (!library)
        return NULL;
    atomic_init(&library->holders, 1);
    struct held_rules held = {.rules = sanki_rules_builtin(), .origin = "built-in"};
    id_parse(&held.id, text_of(reference_rule_system));
    add_entry(library, held);
    held.manifest = true;
    id_parse(&held.id, text_of(reference_manifest));
    if (add_entry(library, held))
        return library;
    library_release(library);
    return NULL;
}

struct library *library_retain(struct library *library)
{
    atomic_fetch_add(&library->holders, 1);
    return library;
}

void library_release(struct library *library)
{
    if (!library || atomic_fetch_sub(&library->holders, 1) > 1)
        return;
    struct module *module;
    for (size_t i = 0; (module = library_module(library, i)); i++)
        module->destroy(module);
    const struct held_rules *held;
    for (size_t i = 0; (held = library_rules(library, i)); i++)
        free_rules(held->rules);
    struct rules_document *document;
    for (size_t i = 0; (document = document_at(library, i)); i++)
        buffer_finish(&document->text);
    buffer_finish(&library->documents);
    buffer_finish(&library->entries);
    buffer_finish(&library->modules);
    free(library);
}

bool library_add_reference(struct library *library, const struct id *rule_system)
{
    return add_entry(library, (struct held_rules){.id = *rule_system,
                                                  .rules = sanki_rules_builtin(),
                                                  .origin = "configuration"});
}

bool library_add_manifest(struct library *library, const struct id *digest,
                          struct sanki_rules *rules, const struct id *module)
{
    return add_entry(library, (struct held_rules){.manifest = true,
                                                  .id = *digest,
                                                  .rules = rules,
                                                  .names_module = module != NULL,
                                                  .module = module ? *module : (struct id){{0}},
                                                  .origin = "file"});
}

bool library_add_document(struct library *library, struct text saved)
{
    struct rules_document document = {0};
    char why[SANKI_ERROR_SIZE];
    bool is_new = document_read(saved, &document.text, why) && !document.text.failed;
    bool had_memory = !document.text.failed;
    document.digest = sha256(buffer_text(&document.text).bytes, document.text.size);
    is_new = is_new && library_document(library, &document.digest).size == 0;
    if (is_new)
        buffer_add(&library->documents, &document, sizeof document);
    if (!is_new || library->documents.failed)
        buffer_finish(&document.text);
    return had_memory && !library->documents.failed;
}

struct text library_document(const struct library *library, const struct id *digest)
{
    const struct rules_document *document;
    for (size_t i = 0; (document = document_at(library, i)); i++)
        if (id_equal(&document->digest, digest))
            return buffer_text(&document->text);
    return text_of("");
}

bool library_add_module(struct library *library, struct module *module)
{
    buffer_add(&library->modules, &module, sizeof(struct module *));
    if (library->modules.failed)
        module->destroy(module);
    return !library->modules.failed;
}

void library_substitute(struct library *library, struct module *module)
{
    struct held_rules *entries = (struct held_rules *)library->entries.bytes;
    for (size_t i = 0; library_rules(library, i); i++) {
        if (entries[i].rules != sanki_rules_builtin())
            continue;
        entries[i].rules = NULL;
        entries[i].names_module = true;
        entries[i].module = module->digest;
    }
}

const struct held_rules *library_rules(const struct library *library, size_t index)
{
    const struct held_rules *entries = (const struct held_rules *)library->entries.bytes;
    return index < library->entries.size / sizeof *entries ? &entries[index] : NULL;
}

struct module *library_module(const struct library *library, size_t index)
{
    struct module **modules = (struct module **)library->modules.bytes;
    return index < library->modules.size / sizeof(struct module *) ? modules[index] : NULL;
}

const struct held_rules *library_find(const struct library *library, bool manifest,
                                      const struct id *id)
{
    const struct held_rules *held;
    for (size_t i = 0; (held = library_rules(library, i)); i++)
        if (held->manifest == manifest && id_equal(&held->id, id))
            break;
    return held;
}

struct module *library_find_module(const struct library *library, const struct id *digest)
{
    struct module *module;
    for (size_t i = 0; (module = library_module(library, i)); i++)
        if (id_equal(&module->digest, digest))
            break;
    return module;
}
