#include "cli/ctl/draft.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <errno.h>
#include <unistd.h>

struct selection {
    const char *relay, *session;
    bool published, pgn;
    const char *player, *variant;
};

static bool ask_for_games(struct link *link, const struct selection *selection, int64_t after,
                          int64_t until)
{
    link_begin(link, "games");
    buffer_add_string(&link->request, ",\"pgn\":true");
    words_add_id(link, "target", NIP19_EVENT, selection->session);
    words_add_id(link, "player", NIP19_PUBKEY, selection->player);
    link_add_string(link, "variant", selection->variant);
    link_add_number(link, "after", after);
    link_add_number(link, "until", until);
    return link_send(link);
}

static void print_games(struct link *link, const struct selection *selection)
{
    bool more;
    do {
        const cJSON *answer = link_parse(link);
        more = item_at(answer, "next.after");
        if (more)
            ask_for_games(link, selection, number_at(answer, "next.after"),
                          number_at(answer, "next.until"));
        fputs(string_at(answer, "pgn"), stdout);
    } while (more && link_receive(link));
}

static bool ask_for_page(struct link *link, const struct selection *selection, int64_t after,
                         int64_t last)
{
    link_begin(link, "export");
    link_add_string(link, "relay", selection->relay);
    words_add_id(link, "target", NIP19_EVENT, selection->session);
    buffer_add_string(&link->request, selection->published ? ",\"published\":true" : "");
    link_add_number(link, "after", after);
    link_add_number(link, "last", last);
    return link_send(link);
}

static long long print_pages(struct link *link, const struct selection *selection)
{
    bool shares_terminal = isatty(STDOUT_FILENO);
    long long count = 0;
    for (;;) {
        int64_t after = link_next(link, "after");
        int64_t last = link_next(link, "last");
        /* The daemon reads the next page while this one is written. */
        if (after >= 0)
            ask_for_page(link, selection, after, last);
        count += link_print_list(link);
        if (after < 0 || !link_receive(link))
            return count;
        if (!shares_terminal)
            show_progress("%lld events, %.0f%%", count, 100.0 * (double)after / (double)last);
    }
}

int verb_export(const struct command *command)
{
    static char output[1 << 17];
    struct link link = link_of(command);
    struct selection selection = {0};
    const struct word_option options[] = {{"--relay", &selection.relay, NULL},
                                          {"--session", &selection.session, NULL},
                                          {"--published", NULL, &selection.published},
                                          {"--pgn", NULL, &selection.pgn},
                                          {"--player", &selection.player, NULL},
                                          {"--variant", &selection.variant, NULL},
                                          {0}};
    const char *path = words_read(&link, command, options, 0, 1) ? command->words[0] : "-";
    bool to_file = strcmp(path, "-") != 0;
    if (!!selection.relay + !!selection.session + selection.published > 1)
        link_fail(&link, EXIT_USAGE, "give only one of --relay, --session and --published");
    if (selection.pgn && (selection.relay || selection.published))
        link_fail(&link, EXIT_USAGE, "--relay and --published choose events, not games for --pgn");
    if ((selection.player || selection.variant) && (!selection.pgn || selection.session))
        link_fail(&link, EXIT_USAGE, "--player and --variant need --pgn, and no --session");
    if (!(selection.pgn ? ask_for_games : ask_for_page)(&link, &selection, -1, -1) ||
        !link_receive(&link))
        return link_finish(&link);
    struct draft draft;
    int file = to_file ? draft_create(&draft, &link, path) : -1;
    if (file >= 0 && dup2(file, STDOUT_FILENO) < 0)
        link_fail(&link, EXIT_ERROR, "%s: %s", path, strerror(errno));
    setvbuf(stdout, output, _IOFBF, sizeof output);
    if (link.status == EXIT_FINE && selection.pgn)
        print_games(&link, &selection);
    long long count =
        link.status == EXIT_FINE && !selection.pgn ? print_pages(&link, &selection) : 0;
    link_flush(&link);
    if (file >= 0)
        draft_finish(&draft, &link, file);
    int status = link_finish(&link);
    if (status == EXIT_FINE && !selection.pgn && isatty(STDERR_FILENO))
        say(stderr, "exported %lld events", count);
    return status;
}
