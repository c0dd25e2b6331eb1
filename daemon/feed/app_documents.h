/* What apps read: /results, /notices, /games, /standings and /rules. */
#pragma once

#include "daemon/feed/document.h"

document_reader read_results, read_notices, read_games, read_standings, read_rules;
