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
    squares behind[SQUARES] = {0};
    for (unsigned to = 0; to < SQUARES; to++) {
        if (abs(geometry_step(from, to)) != steps[index])
            continue;
        line->inner |= geometry->between[from][to];
        for (squares screens = geometry->between[from][to]; screens;)
            behind[take_lowest(&screens)] |= only(to);
    }
    line->gather = steps[index] == 8 ? (uint64_t)0x0004081020408000 >> from % 8 : FILE_A << 1;

    /* Each subset of the inner squares, in ascending order, adds one square to an earlier one. */
    squares *shadows = geometry->shadows[from][index];
    for (squares set = 0; (set = (set - line->inner) & line->inner);)
        shadows[line_pattern(*line, set)] =
            shadows[line_pattern(*line, set & (set - 1))] | behind[lowest(set)];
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
