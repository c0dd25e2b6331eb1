/* The least that a strfry plugin can do, as the yardstick for ours. It trusts its input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    static const char key[] = "\"id\":\"";
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *id = strstr(line, key);
        printf("{\"id\":\"%.64s\",\"action\":\"accept\"}\n", id ? id + strlen(key) : "");
        fflush(stdout);
    }
    free(line);
    return 0;
}
