#include "modules/directory.h"

#include "base/sha256.h"
#include "modules/file.h"
#include "modules/rule_files.h"

#include <cJSON.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool refuse(struct buffer *error, const char *path, const char *why)
{
    buffer_printf(error, "%s: %s", path, why);
    return false;
}

static struct module *module_add(struct library *library, const char *path, struct text code,
                                 const struct module_wakeup *wakeup, struct buffer *error)
{
    struct id digest = sha256(code.bytes, code.size);
    struct module *module = library_find_module(library, &digest);
    if (module || ((module = host_create(code, wakeup)) && library_add_module(library, module)))
        return module;
    refuse(error, path, "out of memory or file descriptors");
    return NULL;
}

static bool manifest_add(struct library *library, const char *path, struct text bytes,
                         const cJSON *manifest, struct buffer *error)
{
    const char *reference = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(manifest, "kernel"), "reference"));
    struct id module;
    const struct id *named = reference && id_parse(&module, text_of(reference)) ? &module : NULL;
    char why[SANKI_ERROR_SIZE];
    struct sanki_rules *rules = rule_files_load(path, library, why);
    if (!rules && !(named && library_find_module(library, named)))
        return refuse(error, path, why);

    /* The kernel gives the digest of the published spelling, though an editor indented the file. */
    struct id digest = sha256(bytes.bytes, bytes.size);
    if (rules)
        memcpy(&digest, sanki_rules_info(rules).digest, sizeof digest);
    return (library_add_manifest(library, &digest, rules, named) &&
            (!rules || library_add_document(library, bytes))) ||
           refuse(error, path, "out of memory");
}

static bool is_module(struct text bytes)
{
    return bytes.size >= 4 && memcmp(bytes.bytes, "\0asm", 4) == 0;
}

/* A manifest may lean on a module, so modules are read in a pass of their own. */
static bool file_add(struct library *library, const char *path, bool modules,
                     const struct module_wakeup *wakeup, struct buffer *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    struct buffer file = {0};
    bool added = rules_file_read(&file, path, error);
    struct text bytes = buffer_text(&file);
    if (added && modules && is_module(bytes)) {
        added = module_add(library, path, bytes, wakeup, error);
    } else if (added && !modules && !is_module(bytes) &&
               memmem(bytes.bytes, bytes.size, "\"sashite.sanki.rules", 20)) {
        cJSON *manifest = cJSON_ParseWithLength(bytes.bytes, bytes.size);
        added = manifest_add(library, path, bytes, manifest, error);
        cJSON_Delete(manifest);
    }
    buffer_finish(&file);
    return added;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

bool rules_read_directory(struct library *library, const char *path,
                          const struct module_wakeup *wakeup, struct buffer *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0 && errno == ENOTDIR)
        return file_add(library, path, true, wakeup, error) &&
               file_add(library, path, false, wakeup, error);
    if (count < 0)
        return refuse(error, path, strerror(errno));
    bool added = true;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; added && i < count; i++) {
            char file[PATH_MAX + NAME_MAX];
            snprintf(file, sizeof file, "%s/%s", path, entries[i]->d_name);
            added = file_add(library, file, pass == 0, wakeup, error);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return added;
}

bool rules_substitute(struct library *library, const char *path, struct buffer *error)
{
    struct buffer code = {0};
    struct module *module = rules_file_read(&code, path, error)
                                ? module_add(library, path, buffer_text(&code), NULL, error)
                                : NULL;
    buffer_finish(&code);
    if (!module)
        return false;
    library_substitute(library, module);
    return !module->fault[0] || refuse(error, path, module->fault);
}
