/* When a validator may be wrong, and when it may say that it cannot know. There is nothing else. */
#pragma once

#include "tests/simulation/oracle.h"

enum exception exception_for(const struct finding *finding);

bool had_fault(const struct game *game, int node);
bool may_withhold_result(const struct post *conclusion, int node);
bool may_withhold_notice(const struct post *conclusion, int node);
bool may_withdraw(const struct result *result, const struct result *withdrawal);
