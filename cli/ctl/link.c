#include "cli/ctl/link.h"

#include "base/json.h"
#include "cli/ctl/terminal.h"
#include "config/config.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    ANSWER_TIMEOUT_S = 120
};

struct link link_of(const struct command *command)
{
    struct link link = {.json = command->json};
    const char *named = command->socket ? command->socket : getenv("SANKID_SOCKET");
    if (named && *named) {
        buffer_add_string(&link.path, named);
        return link;
    }
    if (config_default_state_dir(&link.path))
        buffer_add_string(&link.path, "/admin.sock");
    if (access(buffer_string(&link.path), F_OK) != 0 &&
        (link.path.size == 0 || access(SERVICE_STATE_DIR, F_OK) == 0)) {
        buffer_clear(&link.path);
        buffer_add_string(&link.path, SERVICE_STATE_DIR "/admin.sock");
    }
    return link;
}

void link_state_dir(struct link *link, char path[PATH_MAX])
{
    char socket[PATH_MAX];
    if (!realpath(buffer_string(&link->path), socket))
        snprintf(socket, sizeof socket, "%s", buffer_string(&link->path));
    snprintf(path, PATH_MAX, "%s", dirname(socket));
}

void link_flush(struct link *link)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        link_fail(link, EXIT_ERROR, "cannot write the output: %s", strerror(errno));
}

int link_finish(struct link *link)
{
    link_flush(link);
    if (link->stream)
        fclose(link->stream);
    buffer_finish(&link->path);
    buffer_finish(&link->request);
    cJSON_Delete(link->parsed);
    free(link->line);
    return link->status;
}

bool link_fail(struct link *link, int status, const char *format, ...)
{
    if (link->status != EXIT_FINE)
        return false;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    say(stderr, "sankictl: %s", message);
    link->status = status;
    return false;
}

static void set_timeout(struct link *link, time_t seconds)
{
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(fileno(link->stream), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static bool connect_to_daemon(struct link *link)
{
    static char input[1 << 17];
    const char *path = buffer_string(&link->path);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (link->path.size >= sizeof address.sun_path)
        return link_fail(link, EXIT_ERROR,
                         "%s is too long for a socket, whose path may have %zu bytes", path,
                         sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (file >= 0 && connect(file, (struct sockaddr *)&address, sizeof address) == 0 &&
        (link->stream = fdopen(file, "r"))) {
        setvbuf(link->stream, input, _IOFBF, sizeof input);
        set_timeout(link, ANSWER_TIMEOUT_S);
        return true;
    }
    int cause = errno;
    if (file >= 0)
        close(file);
    if (cause == ENOENT || cause == ECONNREFUSED)
        return link_fail(
            link, EXIT_NOT_RUNNING,
            "sankid is not running: nothing listens on %s. For another state directory,"
            " give --socket or set SANKID_SOCKET",
            path);
    return link_fail(link, EXIT_ERROR, "cannot connect to %s: %s%s", path, strerror(cause),
                     cause == EACCES ? "; run this as the daemon's user, or with sudo" : "");
}

void link_be_patient(struct link *link)
{
    if (link->stream)
        set_timeout(link, 0);
}

void link_begin(struct link *link, const char *verb)
{
    buffer_clear(&link->request);
    buffer_printf(&link->request, "{\"verb\":\"%s\"", verb);
}

void link_add_string(struct link *link, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(&link->request, ",\"%s\":", name);
    buffer_add_json_string(&link->request, text_of(value));
}

void link_add_number(struct link *link, const char *name, int64_t value)
{
    if (value >= 0)
        buffer_printf(&link->request, ",\"%s\":%lld", name, (long long)value);
}

bool link_send(struct link *link)
{
    buffer_add_string(&link->request, "}\n");
    if (link->request.failed)
        return link_fail(link, EXIT_ERROR, "out of memory");
    if (link->status != EXIT_FINE || (!link->stream && !connect_to_daemon(link)))
        return false;
    for (size_t at = 0; at < link->request.size;) {
        ssize_t sent = send(fileno(link->stream), link->request.bytes + at, link->request.size - at,
                            MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            /* Its last line says why it hung up. */
            while (link_receive(link))
                continue;
            return false;
        }
        at += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool link_receive(struct link *link)
{
    if (link->status != EXIT_FINE)
        return false;
    ssize_t size;
    errno = 0;
    while ((size = getline(&link->line, &link->capacity, link->stream)) < 0 && errno == EINTR) {
        clearerr(link->stream);
        errno = 0;
    }
    if (size <= 0 || link->line[size - 1] != '\n')
        return errno == EAGAIN   ? link_fail(link, EXIT_ERROR, "sankid does not answer")
               : errno == ENOMEM ? link_fail(link, EXIT_ERROR, "out of memory")
                                 : link_fail(link, EXIT_NOT_RUNNING, "sankid has stopped");
    link->answer = (struct text){link->line, (size_t)size - 1};
    return !text_starts(link->answer, "{\"error\":") ||
           link_fail(link, EXIT_ERROR, "%s", string_at(link_parse(link), "error"));
}

const cJSON *link_parse(struct link *link)
{
    cJSON_Delete(link->parsed);
    link->parsed = cJSON_ParseWithLength(link->answer.bytes, link->answer.size);
    if (!link->parsed)
        link_fail(link, EXIT_ERROR, "the answer is not JSON, or memory ran out");
    return link->parsed;
}

const cJSON *link_ask(struct link *link)
{
    return link_send(link) && link_receive(link) ? link_parse(link) : NULL;
}

const cJSON *link_ask_for_people(struct link *link)
{
    const cJSON *answer = link_ask(link);
    if (answer && link->json)
        print_line(stdout, link->answer);
    return link->json ? NULL : answer;
}

int64_t link_print_list(struct link *link)
{
    struct json json = json_of(link->answer);
    struct json_string name;
    int64_t count = 0;
    json_object(&json, &name);
    for (bool more = json_array(&json); more; more = json_next_element(&json), count++) {
        const char *start = json.at;
        if (json_skip(&json, JSON_SKIP_DEPTH_MAX))
            print_line(stdout, (struct text){start, (size_t)(json.at - start)});
    }
    if (json.error)
        link_fail(link, EXIT_ERROR, "the answer is not JSON: %s", json.error);
    link_flush(link);
    return count;
}

int64_t link_next(const struct link *link, const char *name)
{
    static const char member[] = "\"next\":";
    const char *list_end = memrchr(link->answer.bytes, ']', link->answer.size);
    const char *next = list_end ? strstr(list_end, member) : NULL;
    const char *found = next ? strstr(next, name) : NULL;
    return found ? strtoll(found + strlen(name) + strlen("\":"), NULL, 10) : -1;
}
