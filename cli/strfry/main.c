/* sankid-strfry: a write-policy plugin that makes strfry a Sanki clock. */
#include "cli/common/exit.h"
#include "cli/common/lines.h"
#include "cli/strfry/policy.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PAST_MAX = 5, /* past this, a relay is no clock */
    FUTURE_MAX = 900,
    DEADLINE_MS = 50,
    NEXT_DEADLINE_MS = 8000,
    DEADLINE_MAX_MS = 9000 /* strfry gives up after ten seconds */
};

static const char usage[] =
    "usage: sankid-strfry [OPTION]...\n"
    "A write-policy plugin that makes strfry a Sanki clock that keeps the evidence.\n\n"
    "  --socket PATH       sankid's socket (/var/lib/sankid/plugin.sock)\n"
    "  --memory FILE       keep recent ids there, not beside the socket\n"
    "  --past SECONDS      how far back a timed event may be stamped (1)\n"
    "  --future SECONDS    how far ahead (5)\n"
    "  --refuse-invalid    refuse a Conclusion that sankid can already prove invalid\n"
    "  --deadline MS       how long to wait for sankid (50)\n"
    "  --next COMMAND      pass accepted events on to this plugin\n"
    "  --next-deadline MS  how long to wait for it (8000)\n"
    "  --help, --version\n";

/* Static for the signal handler. */
static struct policy policy;

static void end_now(int signal_number)
{
    (void)signal_number;
    next_dismiss(&policy.next);
    _exit(EXIT_FINE);
}

static void handle_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = end_now}, NULL);
    /* strfry waits for ever on a plugin that outlives SIGTERM, and masks are inherited. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool answer(void *context, struct text line, struct buffer *out)
{
    policy_answer(context, line, out);
    return true;
}

static int64_t number(const char *option, int most)
{
    struct json json = json_of(text_of(optarg));
    uint64_t value;
    if (!json_uint(&json, &value) || !json_end(&json) || value < 1 || value > (uint64_t)most)
        errx(EXIT_USAGE, "--%s wants a whole number from 1 to %d, not '%s'", option, most, optarg);
    return (int64_t)value;
}

static int run(const char *memory_path)
{
    handle_signals();
    int status = EXIT_ERROR;
    if (policy_init(&policy, memory_path))
        status = lines_serve(answer, &policy);
    else
        warn("cannot start");
    policy_finish(&policy);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"socket", required_argument, NULL, 's'},
        {"memory", required_argument, NULL, 'm'},
        {"past", required_argument, NULL, 'p'},
        {"future", required_argument, NULL, 'f'},
        {"refuse-invalid", no_argument, NULL, 'r'},
        {"deadline", required_argument, NULL, 'd'},
        {"next", required_argument, NULL, 'n'},
        {"next-deadline", required_argument, NULL, 'N'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    policy = (struct policy){
        .window = STRICT_WINDOW,
        .adviser = {.socket = "/var/lib/sankid/plugin.sock", .deadline_ms = DEADLINE_MS},
        .next.deadline_ms = NEXT_DEADLINE_MS};
    const char *memory_path = NULL;
    for (int letter, at = 0; (letter = getopt_long(argc, argv, "", options, &at)) != -1;) {
        switch (letter) {
        case 's':
            policy.adviser.socket = optarg;
            break;
        case 'm':
            memory_path = optarg;
            break;
        case 'p':
            policy.window.back = number(options[at].name, PAST_MAX);
            break;
        case 'f':
            policy.window.ahead = number(options[at].name, FUTURE_MAX);
            break;
        case 'r':
            policy.refuses_invalid = true;
            break;
        case 'd':
            policy.adviser.deadline_ms = number(options[at].name, DEADLINE_MAX_MS);
            break;
        case 'n':
            policy.next.command = optarg;
            break;
        case 'N':
            policy.next.deadline_ms = number(options[at].name, DEADLINE_MAX_MS);
            break;
        case 'h':
            fputs(usage, stdout);
            return EXIT_FINE;
        case 'v':
            puts("sankid-strfry " SANKID_VERSION);
            return EXIT_FINE;
        default:
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
    }
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected '%s'; quote the command after --next", argv[optind]);
    return run(memory_path);
}
