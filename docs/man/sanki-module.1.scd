sanki-module(1)

# NAME

sanki-module - run a Sanki Rule System's WebAssembly module

# SYNOPSIS

*sanki-module* _FILE_

# DESCRIPTION

Loads the module in _FILE_, then answers kernel ABI requests, one a line, from standard input to
standard output, as *sankictl kernel* does. The module can import nothing, and each call has bounded
time and memory.

*sankid*(8) and *sankictl verify --module* start it themselves. They never run a module in their own
process.

# EXIT STATUS

0 at the end of the input, 1 on an error, 2 on a fault of usage.

# SEE ALSO

*sankictl*(1), *sankid*(8)
