#include "nostr/url.h"

#include <arpa/inet.h>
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

static bool is_public_ipv4(uint32_t address)
{
    static const struct {
        uint32_t network;
        int bits;
    } others[] = {{0x00000000, 8},  {0x0a000000, 8},  {0x64400000, 10}, {0x7f000000, 8},
                  {0xa9fe0000, 16}, {0xac100000, 12}, {0xc0000000, 24}, {0xc0a80000, 16},
                  {0xc6120000, 15}, {0xe0000000, 3}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if ((address ^ others[i].network) >> (32 - others[i].bits) == 0)
            return false;
    return true;
}

static bool is_public_name(const char *host)
{
    static const char *const local[] = {"localhost", "localdomain", "local", "internal",
                                        "intranet",  "private",     "corp",  "home",
                                        "lan",       "arpa",        "onion"};
    const char *dot = strrchr(host, '.');
    for (size_t i = 0; dot && i < COUNT_OF(local); i++)
        if (strcmp(dot + 1, local[i]) == 0)
            return false;
    return dot && dot[1];
}

bool host_is_public(const char *host)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    if (!strchr(host, ':'))
        return inet_aton(host, &ipv4) ? is_public_ipv4(ntohl(ipv4.s_addr)) : is_public_name(host);
    if (inet_pton(AF_INET6, host, &ipv6) != 1)
        return false;
    return IN6_IS_ADDR_V4MAPPED(&ipv6) ? is_public_ipv4(ntohl(ipv6.s6_addr32[3]))
                                       : ipv6.s6_addr[0] >> 5 == 1; /* global unicast, 2000::/3 */
}

bool relay_url_is_public(const struct relay_url *url)
{
    return !strchr(url->path, '?') && host_is_public(url->host);
}
