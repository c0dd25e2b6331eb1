#include "cli/ctl/draft.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void fail(const struct draft *draft, struct link *link)
{
    link_fail(link, EXIT_ERROR, "cannot write %s: %s", draft->final_path, strerror(errno));
}

int draft_create(struct draft *draft, struct link *link, const char *final_path)
{
    struct stat facts;
    draft->final_path = final_path;
    if (lstat(final_path, &facts) == 0) {
        link_fail(link, EXIT_ERROR, "%s exists already; name a new file", final_path);
        return -1;
    }
    snprintf(draft->path, sizeof draft->path, "%s.part-XXXXXX", final_path);
    int file = mkstemp(draft->path);
    if (file < 0)
        fail(draft, link);
    return file;
}

bool draft_finish(struct draft *draft, struct link *link, int file)
{
    if (!sync_and_close(file) ||
        (link->status == EXIT_FINE && rename(draft->path, draft->final_path) != 0))
        fail(draft, link);
    if (link->status != EXIT_FINE)
        unlink(draft->path);
    else if (!sync_and_close(open(dirname(draft->path), O_RDONLY | O_DIRECTORY | O_CLOEXEC)))
        fail(draft, link);
    return link->status == EXIT_FINE;
}
