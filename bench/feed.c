/*
 * Plays generated games into a running sankid's built-in relay while clients follow its results,
 * and prints how long the OKs and the verdicts took, and how fast stored events are served.
 */
#include "bench/feed_socket.h"
#include "tools/games/games.h"
#include "validator/admission.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>

enum {
    WRITERS = 50,
    EVENTS_A_GAME = 84,
    PATIENCE_MS = 10000
};

struct client {
    struct feed_socket socket;
    size_t answered;    /* OKs, or results */
    struct buffer sent; /* double: when each event was due to be sent */
};

struct verdict {
    double final_at;
    size_t reached;
};

struct audience {
    int poller;
    size_t size;
    struct buffer verdicts;  /* struct verdict, in the order that every subscriber gets them */
    struct buffer delays;    /* double: until the last subscriber had it */
    _Atomic size_t expected; /* SIZE_MAX until the games are over */
};

static void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "bench/feed: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void note(struct buffer *numbers, double number)
{
    buffer_add(numbers, &number, sizeof number);
    require(!numbers->failed, "out of memory");
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_delays(const char *what, struct buffer *delays)
{
    double *each = (double *)delays->bytes;
    size_t count = delays->size / sizeof *each;
    require(count > 0, "nothing was measured");
    qsort(each, count, sizeof *each, ascending);
    printf("%-28s %7zu  median %6.1f ms  99th %6.1f ms  worst %6.1f ms\n", what, count,
           1e3 * each[count / 2], 1e3 * each[count * 99 / 100], 1e3 * each[count - 1]);
    buffer_finish(delays);
}

/* Sends a request, and returns how many events came before its answer. */
static size_t ask(struct feed_socket *socket, const char *request)
{
    require(feed_socket_send(socket, text_of(request)), "the connection was lost");
    for (size_t events = 0;; events++) {
        struct text message;
        while (!feed_socket_take(socket, &message))
            require(feed_socket_read(socket), "the connection was lost");
        require(!text_starts(message, "[\"CLOSED\""), "a request was refused");
        if (!text_starts(message, "[\"EVENT\""))
            return events;
    }
}

static struct client *connect_all(size_t count, uint16_t port, int poller, const char *request)
{
    struct client *clients = calloc(count, sizeof *clients);
    require(clients, "out of memory");
    for (struct client *client = clients; client < clients + count; client++) {
        require(feed_socket_open(&client->socket, port), "cannot connect");
        ask(&client->socket, request);
        epoll_ctl(poller, EPOLL_CTL_ADD, client->socket.descriptor,
                  &(struct epoll_event){EPOLLIN, {.ptr = client}});
    }
    return clients;
}

static void close_all(struct client *clients, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        feed_socket_close(&clients[i].socket);
        buffer_finish(&clients[i].sent);
    }
    free(clients);
}

/* Hands over what has come. False when nothing came in time. */
static bool listen_for(int poller, int timeout_ms, void *context,
                       void (*hear)(void *context, struct client *client, struct text message))
{
    struct epoll_event ready[256];
    int count = epoll_wait(poller, ready, COUNT_OF(ready), timeout_ms);
    for (int i = 0; i < count; i++) {
        struct client *client = ready[i].data.ptr;
        require(feed_socket_read(&client->socket), "a connection was lost");
        for (struct text message; feed_socket_take(&client->socket, &message);)
            hear(context, client, message);
    }
    return count > 0;
}

static void hear_result(void *context, struct client *client, struct text message)
{
    static const char member[] = "\\\"cutoff\\\":";
    struct audience *audience = context;
    if (client->answered == audience->verdicts.size / sizeof(struct verdict)) {
        const char *cutoff = memmem(message.bytes, message.size, member, strlen(member));
        require(cutoff, "a result has no cutoff");
        struct verdict verdict = {
            strtod(cutoff + strlen(member), NULL) + (double)STRICT_WINDOW.back + 1, 0};
        buffer_add(&audience->verdicts, &verdict, sizeof verdict);
        require(!audience->verdicts.failed, "out of memory");
    }
    struct verdict *verdict = (struct verdict *)audience->verdicts.bytes + client->answered++;
    if (++verdict->reached == audience->size)
        note(&audience->delays, now() - verdict->final_at);
}

static void *follow_results(void *context)
{
    struct audience *audience = context;
    while (audience->delays.size / sizeof(double) < audience->expected)
        require(listen_for(audience->poller, PATIENCE_MS, audience, hear_result) ||
                    audience->expected == SIZE_MAX,
                "a result did not reach every subscriber");
    return NULL;
}

static void hear_ok(void *delays, struct client *client, struct text message)
{
    require(memmem(message.bytes, message.size, ",true,", 6), "an event was refused");
    note(delays, now() - ((double *)client->sent.bytes)[client->answered++]);
}

/* A delay counts from when the event was due, so a stall cannot hide the events it held back. */
static void play(const struct games_options *options, uint16_t port, double rate,
                 struct buffer *delays)
{
    int poller = epoll_create1(0);
    struct client *writers = connect_all(WRITERS, port, poller, "[\"REQ\",\"a\",{\"ids\":[]}]");
    struct games *games = games_create(options);
    require(games, "cannot generate games");
    struct buffer message = {0};
    size_t sent = 0;
    double start = now();
    for (struct generated next; games_next(games, &next);) {
        struct client *writer = &writers[next.game % WRITERS];
        buffer_clear(&message);
        buffer_add_string(&message, "[\"EVENT\",");
        event_write(next.event, &message);
        buffer_add_char(&message, ']');
        note(&writer->sent, start + (double)sent++ / rate);
        require(feed_socket_send(&writer->socket, buffer_text(&message)), "a connection was lost");
        while (now() < start + (double)sent / rate)
            listen_for(poller, 1, delays, hear_ok);
    }
    while (delays->size / sizeof(double) < sent)
        require(listen_for(poller, PATIENCE_MS, delays, hear_ok), "an OK never came");
    buffer_finish(&message);
    games_destroy(games);
    close_all(writers, WRITERS);
}

static void time_stored(uint16_t port)
{
    static const char *const requests[] = {
        "[\"REQ\",\"a\",{}]",
        "[\"COUNT\",\"a\",{}]",
        "[\"REQ\",\"a\",{\"kinds\":[33425],\"limit\":50}]",
    };
    struct feed_socket socket;
    require(feed_socket_open(&socket, port), "cannot connect");
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        double start = now();
        size_t events = ask(&socket, requests[i]);
        printf("%-42s %7zu events in %7.1f ms\n", requests[i], events, 1e3 * (now() - start));
    }
    feed_socket_close(&socket);
}

int main(int argc, char **argv)
{
    unsigned long numbers[4];
    for (int i = 0; i < 4; i++) {
        numbers[i] = argc == 5 ? strtoul(argv[i + 1], NULL, 10) : 0;
        require(numbers[i] > 0, "usage: bench/feed PORT SUBSCRIBERS EVENTS_A_SECOND SECONDS");
    }
    uint16_t port = (uint16_t)numbers[0];
    char url[32];
    snprintf(url, sizeof url, "ws://127.0.0.1:%u", port);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    struct games_options options = games_defaults();
    options.seed = (uint64_t)now();
    options.games = 1 + numbers[2] * numbers[3] / EVENTS_A_GAME;
    options.interleaved = 1 + numbers[2] / EVENTS_A_GAME;
    options.relay = url;
    options.live = true;
    options.attested = 0;

    struct audience audience = {
        .poller = epoll_create1(0), .size = numbers[1], .expected = SIZE_MAX};
    struct client *subscribers = connect_all(audience.size, port, audience.poller,
                                             "[\"REQ\",\"a\",{\"kinds\":[33425],\"limit\":0}]");
    pthread_t follower;
    require(pthread_create(&follower, NULL, follow_results, &audience) == 0, "no thread");
    struct buffer ok_delays = {0};
    play(&options, port, (double)numbers[2], &ok_delays);
    audience.expected = options.games;
    pthread_join(follower, NULL);
    close_all(subscribers, audience.size);
    buffer_finish(&audience.verdicts);

    print_delays("event due to OK", &ok_delays);
    print_delays("final to the last subscriber", &audience.delays);
    time_stored(port);
    return EXIT_SUCCESS;
}
