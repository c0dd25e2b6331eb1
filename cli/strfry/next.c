#include "cli/strfry/next.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(struct next *next, int input, int output)
{
    char *arguments[] = {"sh", "-c", (char *)next->command, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    pid_t process = 0;
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawn(&process, "/bin/sh", &actions, &attributes, arguments, environ);
    next->process = error ? 0 : process;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool start(struct next *next)
{
    int requests[2];
    int answers[2];
    if (pipe2(requests, O_CLOEXEC) != 0)
        return false;
    if (pipe2(answers, O_CLOEXEC) != 0) {
        close(requests[0]);
        close(requests[1]);
        return false;
    }
    channel_open(&next->channel, answers[0], requests[1]);
    bool started = fcntl(answers[0], F_SETFL, O_NONBLOCK) == 0 &&
                   fcntl(requests[1], F_SETFL, O_NONBLOCK) == 0 &&
                   spawn(next, requests[0], answers[1]) == 0;
    close(requests[0]);
    close(answers[1]);
    return started;
}

static void stop(struct next *next)
{
    pid_t process = next->process;
    next->process = 0;
    channel_close(&next->channel);
    if (process > 0 && kill(-process, SIGKILL) == 0)
        waitpid(process, NULL, 0);
}

static bool same_string(struct json_string a, struct json_string b)
{
    char scratch[2][INPUT_ID_MAX];
    struct text value = json_value(a, scratch[0], INPUT_ID_MAX);
    return value.bytes && text_equal(value, json_value(b, scratch[1], INPUT_ID_MAX));
}

/* Anything else would make strfry restart us as well. */
static bool strfry_takes(struct text line, const struct plugin_input *input)
{
    struct json json = json_of(line);
    struct json_string key;
    struct json_string value;
    bool same_id = false;
    bool known_action = false;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        if (json_string_is(key, "id"))
            same_id = json_string(&json, &value) && same_string(value, input->id);
        else if (json_string_is(key, "action"))
            known_action = json_string(&json, &value) &&
                           (json_string_is(value, "accept") || json_string_is(value, "reject") ||
                            json_string_is(value, "shadowReject"));
        else
            json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
    return json_end(&json) && same_id && known_action && line.size < ANSWER_MAX;
}

bool next_ask(struct next *next, const struct plugin_input *input, struct text *answer)
{
    struct channel *channel = &next->channel;
    int64_t deadline = clock_now().monotonic_ms + next->deadline_ms;
    bool alive = (channel->open || start(next)) && channel_send(channel, input->line, deadline);
    while (alive && channel_receive(channel, answer, deadline)) {
        if (strfry_takes(*answer, input))
            return true;
        /* strfry, too, passes over stray output. */
        alive = !json_is_valid(*answer);
    }
    warnx("no usable answer from the next plugin, which will be restarted: %s", next->command);
    stop(next);
    return false;
}

void next_dismiss(const struct next *next)
{
    if (next->process > 0)
        kill(-next->process, SIGTERM);
}

void next_finish(struct next *next)
{
    channel_close(&next->channel);
    next_dismiss(next);
}
