#pragma once

#include <check.h>

/* Each test program defines this, and adds its tests to the case. */
void unit_tests(TCase *tests);
