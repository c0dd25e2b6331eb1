sankid-strfry(1)

# NAME

sankid-strfry - make strfry a Sanki clock that keeps the evidence

# SYNOPSIS

*sankid-strfry* [_OPTION_]...

# DESCRIPTION

A write-policy plugin: name it in strfry's _relay.writePolicy.plugin_. It refuses Sanki events that
are malformed or stamped outside a strict time window, and requests to delete a game's evidence. It
asks *sankid*(8) what is evidence, so strfry's user must be in the daemon's group.

# OPTIONS

*--socket* _PATH_
	The daemon's socket; by default /var/lib/sankid/plugin.sock.

*--memory* _FILE_
	Keep recent ids there, across restarts and strfry's processes.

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

# SEE ALSO

*sankid*(8), *sankid.conf*(5)
