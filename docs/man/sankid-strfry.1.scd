sankid-strfry(1)

# NAME

sankid-strfry - make strfry a Sanki clock that keeps the evidence

# SYNOPSIS

*sankid-strfry* [_OPTION_]...

# DESCRIPTION

A write-policy plugin: name it, by its whole path, in strfry's _relay.writePolicy.plugin_. It refuses
Sanki events that are malformed or stamped outside a strict time window, and requests to delete a
game's evidence. For the evidence that it admits it writes receipts, by which *sankid*(8) times games.

strfry's user must be in the daemon's group, and a sandbox around strfry must let it write the files
below. If the plugin cannot write receipts it still admits events, but games played in that time are
unverifiable.

# OPTIONS

*--socket* _PATH_
	The daemon's socket; by default /var/lib/sankid/plugin.sock.

*--memory* _FILE_
	Keep recent ids there, and not in _plugin.memory_.

*--past* _SECONDS_, *--future* _SECONDS_
	How far back (1) and ahead (5) a timed event may be stamped.

*--refuse-invalid*
	Refuse a Conclusion that sankid can already prove invalid.

*--deadline* _MS_
	How long to wait for sankid (50).

*--next* _COMMAND_, *--next-deadline* _MS_
	Pass accepted events on to another plugin, and how long to wait for it (8000).

*--help*, *--version*
	Print the usage or the version.

# FILES

The daemon makes both, beside its socket. All copies of the plugin share them.

_plugin.receipts_
	The receipts, in at most 112 MiB. The oldest are written over.

_plugin.memory_
	Recent ids, which protect a move until the daemon has it.

# SEE ALSO

*sankid*(8), *sankictl*(1), *sankid.conf*(5)
