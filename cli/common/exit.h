#pragma once

enum exit_status {
    EXIT_FINE = 0,
    EXIT_ERROR = 1,
    EXIT_USAGE = 2,
    EXIT_NOT_RUNNING = 3,
    EXIT_INVALID_CONCLUSION = 4
};
