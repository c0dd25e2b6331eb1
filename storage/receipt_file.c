#include "storage/receipt_file.h"

#include "base/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(sizeof(struct receipt) == 56 && sizeof(struct receipt_header) == 56,
               "a plugin of one release must be able to write for a daemon of the next");

static const char magic[16] = "sankid receipts1";

static off_t place_of(int64_t number)
{
    return (off_t)sizeof(struct receipt) * (1 + number % RECEIPTS_MAX);
}

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *state_dir, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", state_dir, name);
    return path;
}

/* The plugin runs as the relay's user, who is in our group. */
static int open_shared(const char *state_dir, const char *name, struct buffer *error)
{
    struct path path = path_of(state_dir, name);
    int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0660);
    if (file < 0)
        buffer_printf(error, "cannot open %s: %s", path.text, strerror(errno));
    else
        (void)!fchmod(file, 0660);
    return file;
}

int receipt_file_create(const char *state_dir, struct buffer *error)
{
    struct receipt_header header;
    int memory = open_shared(state_dir, PLUGIN_MEMORY_FILE, error);
    int file = memory < 0 ? -1 : open_shared(state_dir, RECEIPT_FILE, error);
    if (memory >= 0)
        close(memory);
    /* If the disk is full the plugin finds no header, and writes nothing until the next start. */
    if (file >= 0 && !receipt_file_header(file, &header)) {
        uint32_t identity = 0;
        (void)!getrandom(&identity, sizeof identity, 0);
        header = (struct receipt_header){.identity = identity};
        memcpy(header.magic, magic, sizeof magic);
        (void)!pwrite(file, &header, sizeof header, 0);
    }
    return file;
}

bool receipt_file_is_at(int file, const char *path)
{
    struct stat named;
    struct stat held;
    return stat(path, &named) == 0 && fstat(file, &held) == 0 && named.st_ino == held.st_ino;
}

bool receipt_file_renew(int file, const char *state_dir)
{
    if (receipt_file_is_at(file, path_of(state_dir, RECEIPT_FILE).text))
        return false;
    struct buffer error = {0};
    int new = receipt_file_create(state_dir, &error);
    buffer_finish(&error);
    if (new < 0)
        return false;
    bool renewed = dup3(new, file, O_CLOEXEC) >= 0;
    close(new);
    return renewed;
}

int64_t receipt_file_written_at(const char *state_dir)
{
    struct stat facts;
    return stat(path_of(state_dir, RECEIPT_FILE).text, &facts) == 0 ? facts.st_mtime : 0;
}

bool receipt_header_is_sound(const struct receipt_header *header)
{
    return memcmp(header->magic, magic, sizeof magic) == 0 && header->next >= 0 &&
           header->next < INT64_MAX / 2 && header->identity >= 0;
}

bool receipt_file_header(int file, struct receipt_header *header)
{
    return pread(file, header, sizeof *header, 0) == sizeof *header &&
           receipt_header_is_sound(header);
}

size_t receipt_file_read(int file, int64_t from, struct receipt *receipts, size_t count)
{
    size_t to_end = (size_t)(RECEIPTS_MAX - from % RECEIPTS_MAX);
    ssize_t size =
        pread(file, receipts, (count < to_end ? count : to_end) * sizeof *receipts, place_of(from));
    return size > 0 ? (size_t)size / sizeof *receipts : 0;
}

bool receipt_file_append(int file, const struct receipt *receipt)
{
    struct receipt_header header;
    errno = EINVAL;
    return receipt_file_header(file, &header) &&
           pwrite(file, receipt, sizeof *receipt, place_of(header.next++)) == sizeof *receipt &&
           pwrite(file, &header, sizeof header, 0) == sizeof header;
}

int64_t receipt_origin(const struct id *subject, const struct id *author)
{
    struct id hash = sha256((struct id[]){*subject, *author}, 2 * sizeof(struct id));
    int64_t origin;
    memcpy(&origin, hash.bytes, sizeof origin);
    return origin;
}
