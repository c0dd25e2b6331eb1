/* Prints the daemon's findings, and adds what it cannot see from its sandbox, or may not ask. */
#include "cli/ctl/nip11.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <stdlib.h>
#include <sys/timex.h>

static void add_finding(cJSON *findings, const char *check, const char *level, const char *message,
                        const char *remedy)
{
    cJSON *finding = cJSON_CreateObject();
    cJSON_AddStringToObject(finding, "check", check);
    cJSON_AddStringToObject(finding, "level", level);
    cJSON_AddStringToObject(finding, "message", message);
    cJSON_AddStringToObject(finding, "remedy", remedy);
    cJSON_AddItemToArray(findings, finding);
}

static void check_synchronisation(cJSON *findings)
{
    if (ntp_adjtime(&(struct timex){0}) == TIME_ERROR)
        add_finding(findings, "clock", "note", "nothing keeps the system clock right",
                    "install chrony or systemd-timesyncd");
}

/* Some networks keep a machine from its own public address, so silence is no fault. */
static void check_document(cJSON *findings, const char *url, struct window window, const char *self,
                           const char *remedy)
{
    struct fetch_failure failure = {0};
    if (nip11_check(url, window, self, &failure))
        return;
    add_finding(findings, "nip11", failure.answered ? "fault" : "note", failure.text,
                failure.answered ? remedy
                                 : "see to that name's DNS, proxy and certificate, unless only this"
                                   " machine cannot reach it");
}

static void check_public_documents(cJSON *findings, const cJSON *status)
{
    const cJSON *relay;
    struct window window;
    if (cJSON_IsTrue(item_at(status, "club")))
        check_document(findings, string_at(status, "feed.url"), STRICT_WINDOW,
                       string_at(status, "pubkey"),
                       "have the proxy pass every request for that name to sankid, or mend"
                       " public_url in [feed]");
    cJSON_ArrayForEach(relay, item_at(status, "relays"))
    {
        if (cJSON_IsTrue(item_at(relay, "follow")) && nip11_plugin_window(relay, &window))
            check_document(findings, string_at(relay, "public_url"), window, NULL,
                           "have the proxy serve what `sankictl nip11` prints, since players'"
                           " clients go by it");
    }
}

static bool is_fault(const cJSON *finding)
{
    return strcmp(string_at(finding, "level"), "fault") == 0;
}

static void print_check(const char *check, const cJSON *findings)
{
    bool found = false;
    const cJSON *finding;
    cJSON_ArrayForEach(finding, findings)
    {
        if (strcmp(string_at(finding, "check"), check) != 0)
            continue;
        say_field(check, "%s: %s", is_fault(finding) ? "FAULT" : "note",
                  string_at(finding, "message"));
        say_field("", "To mend it: %s.", string_at(finding, "remedy"));
        found = true;
    }
    if (!found)
        say_field(check, "fine");
}

static void print_report(const cJSON *report, bool json)
{
    const cJSON *check;
    char *printed = json ? cJSON_PrintUnformatted(report) : NULL;
    if (printed)
        print_line(stdout, text_of(printed));
    else
        cJSON_ArrayForEach(check, item_at(report, "checks"))
            print_check(check->valuestring, item_at(report, "findings"));
    free(printed);
}

/* NULL, with the link failed, if the daemon runs but cannot be asked. */
static cJSON *examine(struct link *link)
{
    link_begin(link, "doctor");
    cJSON *report = cJSON_Duplicate(link_ask(link), true);
    cJSON *findings = cJSON_GetObjectItem(report, "findings");
    if (findings) {
        check_synchronisation(findings);
        link_begin(link, "status");
        check_public_documents(findings, link_ask(link));
    }
    if (link->status != EXIT_NOT_RUNNING)
        return report;
    cJSON_Delete(report);
    report = cJSON_Parse("{\"checks\":[\"health\"],\"findings\":[]}");
    add_finding(cJSON_GetObjectItem(report, "findings"), "health", "fault", "sankid is not running",
                "run `systemctl start sankid`. `journalctl -u sankid` says why it stopped, and"
                " `sankid --check-config` checks its settings");
    link->status = EXIT_FINE;
    return report;
}

int verb_doctor(const struct command *command)
{
    struct link link = link_of(command);
    words_read(&link, command, NULL, 0, 0);
    cJSON *report = examine(&link);
    const cJSON *findings = item_at(report, "findings");
    if (findings) {
        print_report(report, link.json);
        link_flush(&link);
    }
    int faults = 0;
    const cJSON *finding;
    cJSON_ArrayForEach(finding, findings) faults += is_fault(finding);
    if (faults > 0 || !findings)
        link_fail(&link, EXIT_ERROR, "%d %s mending", faults,
                  faults == 1 ? "fault needs" : "faults need");
    cJSON_Delete(report);
    return link_finish(&link);
}
