#include "base/log.h"
#include "daemon/daemon.h"
#include "validator/library.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: sankid [--config FILE] [--state-dir DIR] [--listen ADDR:PORT] [--relay URL]...\n"
    "              [--check-config]\n"
    "\n"
    "Validates Sanki results beside a Nostr relay. With no relay, it is its own.\n"
    "\n"
    "  --config FILE       read settings from FILE; see sankid.conf(5)\n"
    "  --state-dir DIR     keep the database, the key and the sockets in DIR\n"
    "  --listen ADDR:PORT  serve the feed there (default 127.0.0.1:7447)\n"
    "  --relay URL         follow that ws:// or wss:// relay; may be repeated\n"
    "  --check-config      read the settings and the rules, and exit; with no FILE or DIR,\n"
    "                      those of the service\n"
    "  --version           print the version\n";

static int check_config(const struct config_arguments *given, struct buffer *error)
{
    struct config_arguments arguments = *given;
    if (!arguments.file && !arguments.state_dir && access(SERVICE_CONFIG_FILE, F_OK) == 0)
        arguments.file = SERVICE_CONFIG_FILE;
    struct daemon daemon = {.config = config_load(&arguments, error)};
    bool fine =
        daemon.config && (daemon.library = daemon_read_files(&daemon, daemon.config, error));
    if (fine && arguments.file)
        printf("%s: the configuration is fine\n", arguments.file);
    else if (fine)
        puts("no file was read, and the defaults are fine; name a file with --config");
    library_release(daemon.library);
    config_destroy(daemon.config);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv, struct config_arguments *arguments, struct buffer *error)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"state-dir", required_argument, NULL, 's'},
        {"listen", required_argument, NULL, 'l'}, {"relay", required_argument, NULL, 'r'},
        {"check-config", no_argument, NULL, 'k'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {0},
    };
    int (*action)(const struct config_arguments *, struct buffer *) = daemon_run;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            arguments->file = optarg;
            break;
        case 's':
            arguments->state_dir = optarg;
            break;
        case 'l':
            arguments->listen = optarg;
            break;
        case 'r':
            arguments->relays[arguments->relay_count++] = optarg;
            break;
        case 'k':
            action = check_config;
            break;
        case 'h':
        case 'v':
            fputs(option == 'h' ? usage : "sankid " SANKID_VERSION "\n", stdout);
            return EXIT_SUCCESS;
        default:
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
    }
    if (optind < argc) {
        fprintf(stderr, "sankid: unexpected argument '%s'\n%s", argv[optind], usage);
        return EXIT_USAGE;
    }
    return action(arguments, error);
}

int main(int argc, char **argv)
{
    struct buffer error = {0};
    struct config_arguments arguments = {.relays = calloc((size_t)argc, sizeof(char *))};
    int status = arguments.relays ? run(argc, argv, &arguments, &error) : EXIT_FAILURE;
    if (status != EXIT_SUCCESS && status != EXIT_USAGE)
        log_line(LOG_ERR, "%s",
                 error.size && !error.failed ? buffer_string(&error) : "out of memory");
    buffer_finish(&error);
    free((void *)arguments.relays);
    return status;
}
