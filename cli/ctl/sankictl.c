#include "base/text.h"
#include "cli/ctl/verbs.h"

#include <getopt.h>
#include <stdio.h>

#define LISTING_OPTIONS                                                                            \
    "  --player KEY    only sessions that this key plays in\n"                                     \
    "  --since TIME    from then: 2027-01-31, 2027-01-31T12:00:00Z, a Unix time, or 2h for\n"      \
    "  --until TIME    two hours ago\n"                                                            \
    "  --limit N       only N (50 unless given)\n"                                                 \
    "  --all           with no limit\n"

#define GAME_OPTIONS                                                                               \
    "  --variant NAME  with that variant on either side, or a pairing such as chess/ogi\n"         \
    "  --cadence NAME  blitz, rapid, byoyomi or correspondence\n"                                  \
    "  --rules ID      under that Rule System or manifest\n" LISTING_OPTIONS

#define RULES_OPTION "  --rules MANIFEST  play by that rule system, not the reference rules\n\n"

static const struct verb {
    const char *name;
    int (*run)(const struct command *command);
    const char *arguments;
    const char *summary;
    const char *details; /* options and an example */
} verbs[] = {
    {"status", verb_status, "", "health, counts, lag, queues and our key",
     "Example: sankictl --json status | jq .judgements\n"},
    {"doctor", verb_doctor, "", "check the whole set-up, and say how to mend it",
     "It exits with 1 when it finds a fault, such as that sankid is not running. It reads the\n"
     "NIP-11 document of the club, and of a relay with the plugin, at its public URL.\n\nExample: "
     "sankictl doctor\n"},
    {"relays", verb_relays, "", "each relay's state, clock and completeness",
     "Example: sankictl relays\n"},
    {"nip11", verb_nip11, "[--check] [RELAY]", "the NIP-11 document for strfry's proxy to serve",
     "It is the relay's own, with the plugin's window. RELAY is a name or a public URL, and is\n"
     "needed only if several relays have the plugin.\n\n"
     "  --check  fetch the document at the public URL, and fail unless it has that window\n\n"
     "Example: sankictl nip11 > nip11.json\n"},
    {"explain", verb_explain, "[--story] ID", "a Conclusion's or session's judgement and game",
     "  --story  with --json, give the whole game and not just the judgement\n\n"
     "Example: sankictl explain 3fa85f64\n"},
    {"sessions", verb_sessions, "[OPTION]...", "list sessions, newest first",
     "  --state STATE   open, valid, invalid, pending or unverifiable\n" LISTING_OPTIONS
     "\nExample: sankictl sessions --player npub1... --since 7d\n"},
    {"conclusions", verb_conclusions, "[OPTION]...", "list judged Conclusions, newest first",
     "  --state STATE   valid, invalid, pending or unverifiable\n"
     "  --reason REASON such as wrong_verdict or unwatched; `status` counts them\n" LISTING_OPTIONS
     "\nExample: sankictl conclusions --state invalid --since 2027-01-01\n"},
    {"games", verb_games, "[OPTION]...", "list games, by time of play",
     "  --state STATE   running, ended (and unclaimed) or concluded\n" GAME_OPTIONS
     "\nExample: sankictl games --state running\n"},
    {"standings", verb_standings, "[OPTION]...", "wins, draws, losses and points, best first",
     GAME_OPTIONS "\nWith --player, it gives that player's row.\n\n"
                  "Example: sankictl standings --cadence blitz --since 30d\n"},
    {"watch", verb_watch, "[--state STATE]", "print judgements as they are made or changed",
     "Example: sankictl --json watch --state invalid\n"},
    {"rules", verb_rules, "[add SOURCE [ID]]", "rule systems held, and unknown ones seen",
     "`add` has the club serve a Rule System event from a file or a relay's URL: the one with\n"
     "that ID, or else all in the file, or the reference's from the relay.\n\n"
     "Example: sankictl rules add wss://relay.example.org\n"},
    {"import", verb_import, "[OPTION]... FILE...",
     "store the events of dumps (- is standard input)",
     "  --relay URL      vouch that the dump is this relay's whole record of its sessions;\n"
     "                   without this, the events count as untimed\n"
     "  --ignore-damage  send sessions and Conclusions even if part of the dump is damaged or\n"
     "                   was not stored, although a lost Ply can make a verdict false\n\n"
     "Example: strfry export | sankictl import --relay wss://relay.example.org -\n"},
    {"export", verb_export, "[OPTION] [FILE]", "write the received events, or games as PGN",
     "  --relay URL   only what that relay delivered\n"
     "  --session ID  only what counts as that session's evidence\n"
     "  --published   our own results and notices instead\n"
     "  --pgn         the games that have a result as PGN instead, or that of --session\n"
     "  --player KEY  with --pgn, only that player's games\n"
     "  --variant V   with --pgn, only those of a variant, or of a pairing such as chess/chess\n\n"
     "Example: sankictl export --session 3fa85f64 | sankictl verify -\n"},
    {"recheck", verb_recheck, "[ID]", "judge one session, or all, again",
     "Example: sankictl recheck 3fa85f64\n"},
    {"distrust", verb_distrust, "RELAY OPTION...", "withdraw the verdicts of a relay's bad hours",
     "RELAY is its name or public URL. Without --yes, it only says what it would withdraw.\n\n"
     "  --from TIME   a date, a Unix time, or a duration before now\n"
     "  --until TIME  likewise, or now\n"
     "  --yes         go ahead\n"
     "  --undo        trust the relay again for that time\n\n"
     "Example: sankictl distrust main --from 2027-01-02T10:00:00Z --until 2027-01-02T12:00:00Z\n"},
    {"republish", verb_republish, "", "sign the standing results and notices again, and send them",
     "It uses the present key and format, and goes at the relays' pace.\n\nExample: sankictl "
     "republish\n"},
    {"reload", verb_reload, "", "read the configuration and the rules again",
     "A bad file leaves the old settings running.\n\nExample: sankictl reload\n"},
    {"backup", verb_backup, "[--key KEYFILE] FILE", "copy the database, whether sankid runs or not",
     "  --key KEYFILE  also copy the key that is in use, to there\n\nNeither file may exist.\n\n"
     "Example: sankictl backup /var/backups/sankid-$(date +%F).db\n"},
    {"restore", verb_restore, "[OPTION]... FILE", "put a backup in place, with sankid stopped",
     "The files that it replaces are kept. A club's games that were running get no result.\n\n"
     "  --key KEYFILE  also restore the key\n"
     "  --moving       the daemon was stopped for good before this backup, so its games go on\n\n"
     "Example: sankictl restore --key sankid.key sankid.db\n"},
    {"ban", verb_ban, "[KEY]", "keep a key from starting games, or list the bans",
     "It holds on the built-in relay. Running games can finish.\n\n"
     "Example: sankictl ban npub1...\n"},
    {"unban", verb_unban, "KEY", "lift a ban", "Example: sankictl unban npub1...\n"},
    {"member", verb_member, "[add|remove KEY...]", "change or list the club's members",
     "With any members, only they can start games.\n\nExample: sankictl member add npub1...\n"},
    {"verify", verb_verify, "[OPTION]... FILE...", "judge the Conclusions in event dumps",
     "  --module FILE    judge by that WebAssembly module, in place of the reference rules\n"
     "  --rules PATH     also hold that manifest, or a directory of manifests and modules\n"
     "  --ignore-damage  give verdicts although part of the input is damaged\n\n"
     "Example: zcat games.jsonl.gz | sankictl verify -\n"},
    {"kernel", verb_kernel, "[OPTION]", "answer kernel ABI requests, one a line",
     RULES_OPTION "Example: echo '{\"op\":\"describe\"}' | sankictl kernel\n"},
    {"perft", verb_perft, "[OPTION] FEEN DEPTH", "count legal move sequences",
     RULES_OPTION "Example: sankictl perft '4k^3/8/8/8/8/8/8/R3K^3 / W/w' 5\n"},
};

static int usage(FILE *out, int status)
{
    fputs("usage: sankictl [--socket PATH] [--json] VERB ...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(out, "  %-12s %-24s %s\n", verbs[i].name, verbs[i].arguments, verbs[i].summary);
    fputs(
        "\n  --socket PATH  the daemon's admin.sock, if it is not in the default state directory;\n"
        "                 or set SANKID_SOCKET\n"
        "  --json         one JSON object a line, for scripts\n\n"
        "An ID or KEY is hex, enough of its first digits, or NIP-19 (note, nevent, npub, "
        "nprofile).\n"
        "`sankictl VERB --help` says more.\n\n"
        "Examples:\n"
        "  sankictl status\n"
        "  sankictl conclusions --state invalid --since 24h\n"
        "  sankictl explain 3fa85f64\n"
        "  sankictl --json verify dump.jsonl\n\n"
        "Exit status: 0 fine, 1 error, 2 usage, 3 daemon not running, 4 invalid Conclusion "
        "found.\n",
        out);
    return status;
}

static int run(const char *name, const struct command *command, bool help)
{
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (strcmp(name, verb->name) != 0)
            continue;
        if (!help)
            return verb->run(command);
        printf("usage: sankictl %s %s\n\n%s: %s.\n\n%s", name, verb->arguments, name, verb->summary,
               verb->details);
        return EXIT_FINE;
    }
    fprintf(stderr, "sankictl: unknown %s '%s'\n", name[0] == '-' ? "option" : "verb", name);
    return usage(stderr, EXIT_USAGE);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"socket", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    /* These may stand anywhere. The other words, which are the verb's, close up at the front. */
    struct command command = {0};
    bool help = false;
    int count = 0;
    int next = 1;
    for (int found; (found = getopt_long_only(argc, argv, "-:", options, NULL)) != -1;
         next = optind) {
        if (found == 'j') {
            command.json = true;
        } else if (found == 's') {
            command.socket = optarg;
        } else if (found == ':') {
            return usage(stderr, EXIT_USAGE);
        } else if (found == 'v') {
            puts("sankictl " SANKID_VERSION);
            return EXIT_FINE;
        } else if (found == 'h' || (count == 0 && strcmp(argv[next], "help") == 0)) {
            help = true;
        } else {
            argv[1 + count++] = argv[next];
        }
    }
    while (next < argc)
        argv[1 + count++] = argv[next++];
    argv[1 + count] = NULL;
    if (count == 0)
        return help ? usage(stdout, EXIT_FINE) : usage(stderr, EXIT_USAGE);
    command.count = count - 1;
    command.words = argv + 2;
    return run(argv[1], &command, help);
}
