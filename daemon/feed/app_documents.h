/* What apps read: /results, /notices, /games, /standings, /rules and /pgn. */
#pragma once

#include "daemon/feed/document.h"

document_reader read_results, read_notices, read_games, read_standings, read_rules, read_pgn,
    read_pgns;
