/* Prints the daemon's findings, and adds what its sandbox keeps it from seeing. */
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <stdlib.h>
#include <sys/timex.h>

static void check_synchronisation(cJSON *findings)
{
    if (ntp_adjtime(&(struct timex){0}) != TIME_ERROR)
        return;
    cJSON *finding = cJSON_CreateObject();
    cJSON_AddStringToObject(finding, "check", "clock");
    cJSON_AddStringToObject(finding, "level", "note");
    cJSON_AddStringToObject(finding, "message", "nothing keeps the system clock right");
    cJSON_AddStringToObject(finding, "remedy", "install chrony or systemd-timesyncd");
    cJSON_AddItemToArray(findings, finding);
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

int verb_doctor(const struct command *command)
{
    struct link link = link_of(command);
    words_read(&link, command, NULL, 0, 0);
    link_begin(&link, "doctor");
    cJSON *report = cJSON_Duplicate(link_ask(&link), true);
    cJSON *findings = cJSON_GetObjectItem(report, "findings");
    if (findings) {
        check_synchronisation(findings);
        print_report(report, link.json);
        link_flush(&link);
    }
    int faults = 0;
    const cJSON *finding;
    cJSON_ArrayForEach(finding, findings) faults += is_fault(finding);
    if (faults > 0 || !findings)
        link_fail(&link, EXIT_ERROR, "%d %s mending", faults,
                  faults == 1 ? "fault needs" : "faults need");
    if (link.status == EXIT_NOT_RUNNING)
        say(stderr, "`journalctl -u sankid` says why it stopped, and `sankid --check-config` checks"
                    " its settings.");
    cJSON_Delete(report);
    return link_finish(&link);
}
