#include "kernel/rules/geometry.h"

#include <stdlib.h>

int geometry_step(unsigned from, unsigned to)
{
    int files = (int)(to % 8) - (int)(from % 8);
    int ranks = (int)(to / 8) - (int)(from / 8);
    if (files != 0 && ranks != 0 && abs(files) != abs(ranks))
        return 0;
    return 8 * ((ranks > 0) - (ranks < 0)) + (files > 0) - (files < 0);
}

squares geometry_between(unsigned from, unsigned to)
{
    squares between = 0;
    int step = geometry_step(from, to);
    for (int at = (int)from + step; step != 0 && at != (int)to; at += step)
        between |= only((unsigned)at);
    return between;
}

static void init_line(struct geometry *geometry, unsigned from, unsigned index)
{
    static const int steps[LINES] = {1, 7, 8, 9};
    struct line *line = &geometry->lines[from][index];
    squares whole = 0;
    for (unsigned to = 0; to < SQUARES; to++) {
        if (abs(geometry_step(from, to)) == steps[index]) {
            whole |= only(to);
            line->inner |= geometry->between[from][to];
        }
    }
    line->gather = steps[index] == 8 ? (uint64_t)0x0004081020408000 >> from % 8 : FILE_A << 1;

    squares occupied = 0;
    do {
        squares *shadow = &geometry->shadows[from][index][line_pattern(*line, occupied)];
        for (squares rest = whole; rest;) {
            unsigned to = take_lowest(&rest);
            *shadow |= geometry->between[from][to] & occupied ? only(to) : 0;
        }
        occupied = (occupied - line->inner) & line->inner; /* the next subset */
    } while (occupied);
}

void geometry_init(struct geometry *geometry)
{
    for (unsigned from = 0; from < SQUARES; from++) {
        for (unsigned to = 0; to < SQUARES; to++)
            geometry->between[from][to] = geometry_between(from, to);
        for (unsigned line = 0; line < LINES; line++)
            init_line(geometry, from, line);
    }
}
