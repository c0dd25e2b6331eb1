#include "cli/strfry/adviser.h"

#include <cJSON.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/un.h>

void adviser_finish(struct adviser *adviser)
{
    channel_close(&adviser->channel);
    buffer_finish(&adviser->question);
}

static bool dial(struct adviser *adviser)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t size = strlen(adviser->socket);
    if (size >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(address.sun_path, adviser->socket, size);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return false;
    channel_open(&adviser->channel, descriptor, descriptor);
    return connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0;
}

static cJSON *exchange(struct adviser *adviser, int64_t deadline)
{
    struct channel *channel = &adviser->channel;
    struct text line;
    errno = EPROTO;
    if ((channel->open || dial(adviser)) &&
        channel_send(channel, buffer_text(&adviser->question), deadline) &&
        channel_receive(channel, &line, deadline)) {
        cJSON *answer = cJSON_ParseWithLength(line.bytes, line.size);
        cJSON *number = cJSON_GetObjectItemCaseSensitive(answer, "id");
        if (cJSON_GetNumberValue(number) == (double)adviser->asked)
            return answer;
        cJSON_Delete(answer);
    }
    int cause = errno;
    channel_close(channel);
    errno = cause;
    return NULL;
}

static struct buffer *begin_question(struct adviser *adviser, const char *verb)
{
    buffer_clear(&adviser->question);
    buffer_printf(&adviser->question, "{\"verb\":\"%s\",\"id\":%" PRIu64 ",", verb,
                  ++adviser->asked);
    return &adviser->question;
}

static cJSON *ask(struct adviser *adviser, int64_t deadline)
{
    if (adviser->question.failed || clock_now().monotonic_ms < adviser->rest_until)
        return NULL;
    /* A kept connection may lead to a daemon that has since been restarted. */
    bool kept = adviser->channel.open;
    cJSON *answer = exchange(adviser, deadline);
    if (!answer && kept && clock_now().monotonic_ms < deadline)
        answer = exchange(adviser, deadline);
    if (!answer && clock_now().monotonic_ms >= deadline) {
        adviser->rest_until = clock_now().monotonic_ms + ADVISER_REST_MS;
        errno = ETIMEDOUT;
    }
    if (!answer && !adviser->missed)
        warn("deletions by id are refused until sankid answers on %s", adviser->socket);
    else if (answer && adviser->missed)
        warnx("sankid answers again");
    adviser->missed = !answer;
    return answer;
}

enum advice adviser_holds_evidence(struct adviser *adviser, const struct id *ids, size_t count)
{
    int64_t deadline = clock_now().monotonic_ms + adviser->deadline_ms;
    enum advice advice = ADVICE_NO;
    for (size_t first = 0; first < count && advice == ADVICE_NO; first += ADVISER_IDS_MAX) {
        struct buffer *question = begin_question(adviser, "evidence");
        for (size_t i = first; i < count && i < first + ADVISER_IDS_MAX; i++) {
            buffer_add_string(question, i == first ? "\"ids\":[" : ",");
            buffer_add_json_id(question, &ids[i]);
        }
        buffer_add_string(question, "]}");
        cJSON *answer = ask(adviser, deadline);
        cJSON *held = cJSON_GetObjectItemCaseSensitive(answer, "evidence");
        advice = !cJSON_IsArray(held) ? ADVICE_NONE : held->child ? ADVICE_YES : ADVICE_NO;
        cJSON_Delete(answer);
    }
    return advice;
}

static const char *string_member(const cJSON *object, const char *name)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return value ? value : "";
}

bool adviser_proves_invalid(struct adviser *adviser, const struct event *conclusion,
                            struct buffer *why)
{
    struct buffer *question = begin_question(adviser, "hopeless");
    buffer_add_string(question, "\"event\":");
    event_write(conclusion, question);
    buffer_add_char(question, '}');
    cJSON *answer = ask(adviser, clock_now().monotonic_ms + adviser->deadline_ms);
    const cJSON *judgement = cJSON_GetObjectItemCaseSensitive(answer, "judgement");
    bool invalid = strcmp(string_member(judgement, "state"), "invalid") == 0;
    if (invalid)
        buffer_add_string(why, string_member(judgement, "message"));
    cJSON_Delete(answer);
    return invalid;
}
