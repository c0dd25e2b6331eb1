/* sanki-demo: plays games into sankid's built-in relay, and prints what sankid makes of them. */
#include "cli/common/exit.h"
#include "tools/demo/conversation.h"
#include "tools/demo/exhibition.h"

#include <err.h>
#include <stdio.h>

static bool show_verdicts(const struct relay_url *url, const char *relay)
{
    struct conversation conversation;
    bool over = conversation_init(&conversation, relay) &&
                dialogue_run(url, conversation_talker(&conversation));
    bool fine = over && !conversation.failed;
    if (!over)
        warnx("no verdicts came from %s", relay);
    if (fine)
        printf("\nsankid checked %zu events and signed each line above.\n", conversation.sent);
    conversation_finish(&conversation);
    return fine;
}

static bool exhibit(const struct relay_url *url, const char *relay, bool watched)
{
    struct exhibition exhibition;
    bool over = exhibition_init(&exhibition, relay, watched) &&
                dialogue_run(url, exhibition_talker(&exhibition));
    if (!over)
        warnx("%s stopped answering", relay);
    exhibition_finish(&exhibition);
    return over && !exhibition.failed;
}

int main(int argc, char **argv)
{
    struct relay_url url;
    const char *relay = argv[argc - 1];
    bool watches = argc == 3 && strcmp(argv[1], "--watch") == 0;
    bool plays = argc == 3 && strcmp(argv[1], "--play") == 0;
    if (!(argc == 2 || watches || plays) || !relay_url_parse(&url, text_of(relay)) || url.tls) {
        fputs("usage: sanki-demo [--watch | --play] ws://ADDRESS:PORT\n", stderr);
        return EXIT_USAGE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool fine = argc == 2 ? show_verdicts(&url, relay) : exhibit(&url, relay, watches);
    return fine ? EXIT_FINE : EXIT_ERROR;
}
