#include "daemon/state_dir.h"

#include "config/config.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether other accounts are born into it, as into `users` on some systems. */
static bool is_shared(gid_t group)
{
    const struct passwd *user;
    setpwent();
    while ((user = getpwent()) && (user->pw_gid != group || user->pw_uid == geteuid()))
        continue;
    endpwent();
    return user;
}

/* The strfry plugin comes in through the group, and writes the receipts that time games. */
static void admit_group(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !is_shared(facts.st_gid))
        chmod(path, facts.st_mode | S_IXGRP);
}

static bool make_directories(const char *path)
{
    char parent[PATH_MAX];
    int cause = 0;
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/')) && slash[1];) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0755) != 0 && errno != EEXIST && !cause)
            cause = errno;
    }
    if (mkdir(path, 0700) == 0) {
        admit_group(path);
        return true;
    }
    if (errno == EEXIST)
        return true;
    errno = cause ? cause : errno;
    return false;
}

/* The directory that systemd's sandbox leaves to the service, if the path is outside it. */
static const char *sandbox_around(const char *path)
{
    const char *own = getenv("STATE_DIRECTORY");
    return own && !text_starts(text_of(path), own) ? own : NULL;
}

static bool refuse(const char *path, const char *file, struct buffer *error)
{
    int cause = errno;
    const struct passwd *user = getpwuid(geteuid());
    const char *own = sandbox_around(path);
    buffer_printf(error, "cannot use the state directory %s: %s", path, strerror(cause));
    if (own || cause == EROFS)
        buffer_printf(error,
                      ". The service's sandbox hides /home and /tmp, and can write only %s: keep"
                      " the state there, or add ReadWritePaths=%s with `systemctl edit sankid`",
                      own ? own : SERVICE_STATE_DIR, path);
    if (cause == EACCES || cause == EPERM)
        buffer_printf(error, ". The user %s may not write %s: give it to that user with chown",
                      user ? user->pw_name : "that sankid runs as", file);
    return false;
}

bool state_dir_prepare(const char *path, const char *database, struct buffer *error)
{
    /* The service has a /tmp of its own, which would work until the first restart. */
    const char *own = sandbox_around(path);
    errno = ENOENT;
    if (own && strcmp(own, SERVICE_STATE_DIR) == 0 &&
        (text_starts(text_of(path), "/tmp/") || text_starts(text_of(path), "/var/tmp/")))
        return refuse(path, path, error);
    if (!make_directories(path) || access(path, R_OK | W_OK | X_OK) != 0)
        return refuse(path, path, error);
    return access(database, R_OK | W_OK) == 0 || errno == ENOENT || refuse(path, database, error);
}

int state_dir_lock(const char *path, struct buffer *error)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0 && flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    if (errno == EWOULDBLOCK)
        buffer_printf(error,
                      "another sankid, or a backup, is already running on the state directory %s",
                      path);
    else
        refuse(path, path, error);
    if (directory >= 0)
        close(directory);
    return -1;
}
