#include "tests/simulation/plugin.h"

#include "storage/receipt_file.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/relay.h"
#include "validator/admission.h"
#include "validator/kinds.h"

#include <unistd.h>

static int file = -1;
static struct receipt last; /* its process is 0 while there is none */
static int64_t free_ms, first_started_ms;

int plugin_receipt_file(void)
{
    return file;
}

bool plugin_runs(void)
{
    return file >= 0 && !fault_now(RELAY_KILLED, RELAY) && !fault_now(PLUGIN_DROPPED, RELAY) &&
           !fault_now(NO_WINDOW_YET, RELAY);
}

static void append(enum receipt_type type)
{
    last.type = (uint8_t)type;
    last.at_ms = now_ms();
    last.count++;
    REQUIRE(receipt_file_append(file, &last));
}

static void beat(void)
{
    first_started_ms = earlier_of(first_started_ms, now_ms());
    if (!last.process)
        last = (struct receipt){.process = (uint32_t)roll() | 1, .serves_clients = true};
    last.admitted = (struct id){{0}};
    last.beat.past = WINDOW_BACK;
    last.beat.future = WINDOW_AHEAD;
    append(RECEIPT_BEAT);
}

/* strfry starts a plugin when it first has a question for it. */
uint32_t plugin_process(void)
{
    if (!last.process || last.at_ms / 1000 != now_ms() / 1000)
        beat();
    return last.process;
}

static void keep_beating(void *subject)
{
    /* Every fault lasts long enough for this to see it. */
    last.process = plugin_runs() ? last.process : 0;
    if (last.process && now_ms() % BEAT_INTERVAL_MS == 0)
        beat();
    run_at(now_ms() + BEAT_INTERVAL_MS / 2, keep_beating, subject);
}

void plugin_begin(void)
{
    char directory[] = "/tmp/sankid-simulation-XXXXXX";
    struct buffer text = {0};
    if (world.deployment != GUARDED)
        return;
    REQUIRE(mkdtemp(directory) && (file = receipt_file_create(directory, &text)) >= 0);
    for (int i = 0; i < 2; i++) {
        buffer_clear(&text);
        buffer_printf(&text, "%s/%s", directory, i ? RECEIPT_FILE : PLUGIN_MEMORY_FILE);
        unlink(buffer_string(&text));
    }
    rmdir(directory);
    buffer_finish(&text);
    free_ms = 0;
    first_started_ms = INT64_MAX;
    last.process = 0;
    run_at(now_ms(), keep_beating, NULL);
}

void plugin_finish(void)
{
    if (file >= 0)
        close(file);
    file = -1;
}

int64_t plugin_first_started_ms(void)
{
    return first_started_ms;
}

int64_t plugin_writer_free_ms(void)
{
    return free_ms;
}

static bool is_evidence(const struct post *post)
{
    return post && post->kind >= PAIRING;
}

static bool admits(const struct post *post)
{
    struct refusal refusal;
    return !(is_evidence(post) && post->expires) &&
           !(post->kind == DELETION && is_evidence(post->about)) &&
           admit_form(&post->event, &refusal) &&
           admit_timing(&post->event, STRICT_WINDOW, relay_clock(), &refusal);
}

/* What has a receipt is lost all the same, if strfry is killed first. */
static void commit(void *subject)
{
    struct post *post = subject;
    if (faults_within(FAULT(RELAY_KILLED), RELAY, post->sent_ms, now_ms(), 0))
        relay_refuses(post);
    else
        relay_stores(post);
}

static void take_turn(void *post)
{
    plugin_receive(post);
}

void plugin_receive(struct post *post)
{
    const struct fault *stall = fault_now(RELAY_STALLS, RELAY);
    int64_t lateness =
        is_evidence(post) ? later_of(0, relay_clock() - WINDOW_BACK - post->stamp) : 0;
    /* An import, which the plugin never sees. */
    bool is_guarded = plugin_runs() && !(lateness && fault_now(WINDOW_OPEN, RELAY));
    if (free_ms > now_ms() + 100) {
        run_at(free_ms, take_turn, post);
        return;
    }
    if (fault_now(RELAY_KILLED, RELAY) || (is_guarded && !admits(post))) {
        relay_refuses(post);
        return;
    }
    if (is_guarded && is_evidence(post)) {
        plugin_process();
        struct id subject = event_subject(&post->event);
        last.admitted = post->event.id;
        last.origin = receipt_origin(&subject, &post->event.pubkey);
        append(RECEIPT_ADMITTED);
        free_ms = later_of(free_ms, stall ? stall->until_ms : 0);
    }
    free_ms = later_of(free_ms, now_ms() + between(1, 100));
    post->lateness = lateness;
    post->stalled = free_ms > now_ms() + 1000;
    run_at(free_ms, commit, post);
}
