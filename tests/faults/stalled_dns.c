/* Preloaded, it answers for two names in place of the resolver: one never, one with an error. */
#include <dlfcn.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found)
{
    if (name && strcmp(name, "unknown.invalid") == 0)
        return EAI_NONAME;
    while (name && strcmp(name, "stalled.invalid") == 0 &&
           !(hints && hints->ai_flags & AI_NUMERICHOST))
        pause();
    int (*real)(const char *, const char *, const struct addrinfo *, struct addrinfo **);
    *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
    return real(name, service, hints, found);
}
