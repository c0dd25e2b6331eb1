#include "validator/announcement.h"

#include "validator/kinds.h"

#include <cJSON.h>
#include <stdio.h>

/* The feed serves the page at the same address. "" unless that is public. */
static void page_url(char url[RELAY_URL_MAX + 8], const struct relay_url *feed)
{
    url[0] = '\0';
    if (relay_url_is_public(feed))
        snprintf(url, RELAY_URL_MAX + 8, "http%s/", feed->name + strlen("ws"));
}

static bool end_with_profile(struct event *event, const struct announcement *announcement)
{
    char page[RELAY_URL_MAX + 8];
    page_url(page, announcement->feed);
    cJSON *profile = cJSON_CreateObject();
    bool whole = cJSON_AddStringToObject(profile, "name", announcement->name) &&
                 cJSON_AddStringToObject(
                     profile, "about",
                     "A Sanki validator. It replays each game from the signed moves, and publishes"
                     " results (kind 33425) and notices of false claims (kind 1985).") &&
                 cJSON_AddTrueToObject(profile, "bot") &&
                 (!page[0] || cJSON_AddStringToObject(profile, "website", page));
    char *content = whole ? cJSON_PrintUnformatted(profile) : NULL;
    bool built = content && event_end(event, text_of(content));
    cJSON_free(content);
    cJSON_Delete(profile);
    return built;
}

bool profile_build(struct event *event, const struct announcement *announcement)
{
    event_begin(event);
    event->kind = KIND_PROFILE;
    return end_with_profile(event, announcement);
}

bool relay_list_build(struct event *event, const struct announcement *announcement)
{
    event_begin(event);
    event->kind = KIND_RELAY_LIST;
    for (size_t i = 0; i <= announcement->outlet_count; i++) {
        const struct relay_url *url = i == 0 ? announcement->feed : &announcement->outlets[i - 1];
        if (relay_url_is_public(url))
            event_add_tag(event, "r", url->name, "write", NULL);
    }
    return event_end(event, text_of(""));
}

bool handler_build(struct event *event, const struct announcement *announcement)
{
    char page[RELAY_URL_MAX + 8];
    char view[sizeof page + 16];
    event_begin(event);
    event->kind = KIND_HANDLER;
    event_add_tag(event, "d", "sankid", NULL);
    event_add_tag(event, "k", "3422", NULL);
    event_add_tag(event, "k", "3425", NULL);
    event_add_tag(event, "k", "33425", NULL);
    page_url(page, announcement->feed);
    snprintf(view, sizeof view, "%s#/<bech32>", page);
    if (page[0]) {
        event_add_tag(event, "web", view, "nevent", NULL);
        event_add_tag(event, "web", view, "naddr", NULL);
    }
    event_add_tag(event, "alt", "A Sanki validator, which shows games and their verdicts", NULL);
    return end_with_profile(event, announcement);
}
