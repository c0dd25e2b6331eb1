#include "modules/file.h"

#include <errno.h>
#include <stdio.h>

static int stream_read(struct buffer *bytes, FILE *file)
{
    for (char *room; bytes->size <= RULES_FILE_MAX && !feof(file) && !ferror(file) &&
                     (room = buffer_room(bytes, BUFSIZ));)
        bytes->size += fread(room, 1, BUFSIZ, file);
    return bytes->failed ? ENOMEM : ferror(file) ? errno : feof(file) ? 0 : EFBIG;
}

bool rules_file_read(struct buffer *bytes, const char *path, struct buffer *error)
{
    FILE *file = fopen(path, "rbe");
    int cause = file ? stream_read(bytes, file) : errno;
    if (file)
        fclose(file);
    if (cause != 0)
        buffer_printf(error, "%s: %s", path, strerror(cause));
    return cause == 0;
}
