#include "modules/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CODE_DESCRIPTOR = 3,
    POLL_MS = 100,
    READ_SIZE = 1 << 16
};

static bool fail(struct runner *runner, const char *what, const char *why)
{
    snprintf(runner->fault, sizeof runner->fault, "%s%s", what, why);
    for (char *c = runner->fault; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = ' ';
    return false;
}

/* Beside our own program, as installed or as built; else on the PATH. */
static const char *program_find(char path[PATH_MAX])
{
    static const char *const places[] = {"/sanki-module", "/../bin/sanki-module",
                                         "/cli/sanki-module", "/../cli/sanki-module"};
    const char *chosen = getenv("SANKI_MODULE_RUNNER");
    if (chosen)
        return chosen;
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - 32);
    char *folder_end = size > 0 ? memrchr(path, '/', (size_t)size) : NULL;
    for (size_t i = 0; folder_end && i < COUNT_OF(places); i++) {
        snprintf(folder_end, 32, "%s", places[i]);
        if (access(path, X_OK) == 0)
            return path;
    }
    return "sanki-module";
}

/* Its messages come back on the same socket, where they read as an answer that is not JSON. */
static int spawn(struct runner *runner, int socket)
{
    char path[PATH_MAX];
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int stream = STDIN_FILENO; !error && stream <= STDERR_FILENO; stream++)
        error = posix_spawn_file_actions_adddup2(&actions, socket, stream);
    if (!error &&
        !(error = posix_spawn_file_actions_adddup2(&actions, runner->code, CODE_DESCRIPTOR)))
        error = posix_spawn_file_actions_addclosefrom_np(&actions, CODE_DESCRIPTOR + 1);
    if (!error)
        error = posix_spawnp(&runner->process, program_find(path), &actions, NULL,
                             (char *[]){"sanki-module", "/proc/self/fd/3", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool fail_to_start(struct runner *runner, int error)
{
    runner->starved = error == EMFILE || error == ENFILE || error == ENOMEM || error == EAGAIN;
    return fail(runner, "sanki-module could not be started: ",
                error == ENOENT ? "it is not installed" : strerror(error));
}

static bool start(struct runner *runner)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_to_start(runner, errno);
    int error = spawn(runner, ends[1]);
    close(ends[1]);
    runner->socket = ends[0];
    if (!error)
        return true;
    close(ends[0]);
    runner->process = 0;
    return fail_to_start(runner, error);
}

static void stop(struct runner *runner)
{
    if (runner->process <= 0)
        return;
    kill(runner->process, SIGKILL);
    while (waitpid(runner->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(runner->socket);
    runner->process = 0;
}

static bool await(struct runner *runner, short events, int *polls_left)
{
    while (!*runner->stopping && *polls_left > 0) {
        if (poll(&(struct pollfd){.fd = runner->socket, .events = events}, 1, POLL_MS) > 0)
            return true;
        --*polls_left;
    }
    return false;
}

/* A runner that has gone is noticed when its answer is read, with its last words. */
static void send_all(struct runner *runner, struct text text, int *polls_left)
{
    while (text.size > 0 && await(runner, POLLOUT, polls_left)) {
        ssize_t sent = send(runner->socket, text.bytes, text.size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return;
        if (sent > 0)
            text = (struct text){text.bytes + sent, text.size - (size_t)sent};
    }
}

enum outcome {
    ANSWERED,
    FAILED,
    DIED
};

static enum outcome exchange(struct runner *runner, struct text request)
{
    int polls_left = RUNNER_WAIT_SECONDS * 1000 / POLL_MS;
    struct buffer *answer = &runner->answer;
    buffer_clear(answer);
    send_all(runner, request, &polls_left);
    send_all(runner, text_of("\n"), &polls_left);
    for (char *room; answer->size <= RUNNER_ANSWER_MAX && (room = buffer_room(answer, READ_SIZE)) &&
                     await(runner, POLLIN, &polls_left);) {
        ssize_t size = recv(runner->socket, room, READ_SIZE, 0);
        if (size <= 0) {
            fail(runner, "sanki-module ended without an answer", "");
            return DIED;
        }
        answer->size += (size_t)size;
        char *end = memchr(room, '\n', (size_t)size);
        if (!end)
            continue;
        if (answer->bytes[0] == '{' && end == room + size - 1)
            return ANSWERED;
        *end = '\0';
        fail(runner, "", answer->bytes);
        return FAILED;
    }
    fail(runner, "sanki-module gave no answer within its limits", "");
    return FAILED;
}

struct text runner_call(void *context, struct text request)
{
    struct runner *runner = context;
    /* A runner may have been killed while it was idle, which says nothing of this request. */
    enum outcome outcome = DIED;
    runner->starved = false;
    for (int tries = 0; tries < 2 && outcome == DIED; tries++) {
        outcome = runner->process > 0 || start(runner) ? exchange(runner, request) : FAILED;
        if (outcome != ANSWERED)
            stop(runner);
    }
    if (outcome != ANSWERED)
        return (struct text){NULL, 0};
    runner->fault[0] = '\0';
    const char *answer = buffer_string(&runner->answer);
    if (text_starts(buffer_text(&runner->answer), "{\"error\":"))
        fail(runner, "", answer);
    return buffer_text(&runner->answer);
}

void runner_finish(struct runner *runner)
{
    stop(runner);
    buffer_finish(&runner->answer);
}
