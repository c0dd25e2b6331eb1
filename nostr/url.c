#include "nostr/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool copy_printable(char *out, struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        out[i] = text.bytes[i];
        if ((uint8_t)out[i] <= ' ' || (uint8_t)out[i] >= 0x7f || out[i] == '#')
            return false;
    }
    out[text.size] = '\0';
    return true;
}

/* Returns what follows the host, or NULL. */
static const char *read_host(struct relay_url *url, const char *at)
{
    bool bracketed = *at == '[';
    at += bracketed;
    size_t size = strcspn(at, bracketed ? "]/@" : ":/?@");
    if (size == 0 || size >= sizeof url->host || (bracketed && at[size] != ']'))
        return NULL;
    for (size_t i = 0; i < size; i++)
        url->host[i] = (char)tolower((uint8_t)at[i]);
    return at + size + bracketed;
}

bool relay_url_parse(struct relay_url *url, struct text text)
{
    char written[RELAY_URL_MAX - 1] = "";
    *url = (struct relay_url){0};
    if (text.size >= sizeof written || !copy_printable(written, text))
        return false;
    url->tls = strncasecmp(written, "wss://", 6) == 0;
    if (!url->tls && strncasecmp(written, "ws://", 5) != 0)
        return false;
    const char *rest = read_host(url, written + 5 + url->tls);
    if (!rest)
        return false;

    unsigned long usual_port = url->tls ? 443 : 80;
    unsigned long port = usual_port;
    if (rest[0] == ':' && isdigit((uint8_t)rest[1])) {
        char *end;
        port = strtoul(rest + 1, &end, 10);
        rest = end;
    }
    if (port == 0 || port > UINT16_MAX || (*rest && *rest != '/' && *rest != '?'))
        return false;
    url->port = (uint16_t)port;
    snprintf(url->path, sizeof url->path, "%s%s", *rest == '/' ? "" : "/", rest);

    int path_size = (int)strlen(url->path);
    while (path_size > 0 && url->path[path_size - 1] == '/')
        path_size--;
    char port_text[8] = "";
    if (port != usual_port)
        snprintf(port_text, sizeof port_text, ":%u", url->port);
    bool ipv6 = strchr(url->host, ':');
    return snprintf(url->name, sizeof url->name, "%s://%s%s%s%s%.*s", url->tls ? "wss" : "ws",
                    ipv6 ? "[" : "", url->host, ipv6 ? "]" : "", port_text, path_size,
                    url->path) < (int)sizeof url->name;
}
