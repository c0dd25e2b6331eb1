#include "modules/rule_files.h"

#include "modules/file.h"

#include <dirent.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct search {
    const char *directory;
    struct library *library;
    struct buffer path, file;
    char hint[SANKI_ERROR_SIZE]; /* why the file that was probably meant is no use */
};

/* The cause of a failure comes without the path. */
static bool read_file(struct buffer *bytes, const char *path, char cause[SANKI_ERROR_SIZE])
{
    struct buffer error = {0};
    buffer_clear(bytes);
    bool fine = rules_file_read(bytes, path, &error);
    const char *colon = strrchr(buffer_string(&error), ':');
    snprintf(cause, SANKI_ERROR_SIZE, "%s", colon ? colon + 2 : "out of memory");
    buffer_finish(&error);
    return fine;
}

static bool has_digest(struct search *search, const char *name, const char *wanted)
{
    struct stat status;
    char digest[SANKI_DIGEST_SIZE];
    char cause[SANKI_ERROR_SIZE];
    buffer_clear(&search->path);
    buffer_printf(&search->path, "%s/%s", search->directory, name);
    const char *path = buffer_string(&search->path);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > SANKI_DOCUMENT_MAX)
        return false;
    if (read_file(&search->file, path, cause) &&
        sanki_document_digest(search->file.bytes, search->file.size, digest, cause))
        return strcmp(digest, wanted) == 0;
    if (strcasestr(name, ".json") || strcasestr(name, ".ggn"))
        snprintf(search->hint, sizeof search->hint, " (%.60s: %.80s)", name, cause);
    return false;
}

static const char *find_ggn(void *context, const char *digest, size_t *size)
{
    struct search *search = context;
    DIR *directory = opendir(search->directory);
    if (!directory) {
        snprintf(search->hint, sizeof search->hint, " (the directory can't be listed)");
        return NULL;
    }
    const struct dirent *entry;
    do
        entry = readdir(directory);
    while (entry && !has_digest(search, entry->d_name, digest));
    bool found = entry;
    closedir(directory);
    if (!found ||
        (search->library && !library_add_document(search->library, buffer_text(&search->file))))
        return NULL;
    search->hint[0] = '\0';
    *size = search->file.size;
    return search->file.bytes;
}

struct sanki_rules *rule_files_load(const char *manifest_path, struct library *library,
                                    char error[SANKI_ERROR_SIZE])
{
    struct buffer manifest = {0};
    struct sanki_rules *rules = NULL;
    char *copy = strdup(manifest_path);
    if (read_file(&manifest, manifest_path, error) && copy) {
        struct search search = {.directory = dirname(copy), .library = library};
        rules = sanki_rules_load(manifest.bytes, manifest.size, find_ggn, &search, error);
        size_t used = strlen(error);
        snprintf(error + used, SANKI_ERROR_SIZE - used, "%s", search.hint);
        buffer_finish(&search.path);
        buffer_finish(&search.file);
    }
    free(copy);
    buffer_finish(&manifest);
    return rules;
}
