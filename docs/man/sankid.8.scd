sankid(8)

# NAME

sankid - validate Sanki results beside a Nostr relay

# SYNOPSIS

*sankid* [*--config* _FILE_] [*--state-dir* _DIR_] [*--listen* _ADDR_:_PORT_] [*--relay* _URL_]... [*--check-config*]

# DESCRIPTION

*sankid* follows Nostr relays, stores and verifies their Sanki events, and runs the rules on each
Conclusion. It publishes validated results and notices of invalid Conclusions, signed with its own
key, and serves both on its feed. When evidence may be missing it waits, or says that it cannot
know.

With no relay configured it is its own timing relay: players connect to the feed.

It stays in the foreground and logs to standard error. Options override the configuration file.

# OPTIONS

*--config* _FILE_
	Read settings from _FILE_; see *sankid.conf*(5). Without this, no file is read.

*--state-dir* _DIR_
	Keep the database, the key and the sockets in _DIR_. Only one daemon can use a directory.

*--listen* _ADDR_:_PORT_
	Serve the feed there, instead of on 127.0.0.1:7447. Port 0 lets the system choose.

*--relay* _URL_
	Follow this ws:// or wss:// relay too. May be repeated.

*--check-config*
	Read the settings and the rules, report any fault, and exit. Without *--config* or
	*--state-dir* it reads the service's file, if there is one.

*--help*, *--version*
	Print the usage or the version.

# SIGNALS

*SIGHUP* reads the configuration and the rules again; after a fault the old ones go on running.
*SIGTERM* and *SIGINT* finish what is in flight and exit.

# ENVIRONMENT

*STATE_DIRECTORY*, *XDG_STATE_HOME*, *HOME*
	The default state directory is the first of: $STATE_DIRECTORY; $XDG_STATE_HOME/sankid;
	/var/lib/sankid for root; ~/.local/state/sankid.

*CREDENTIALS_DIRECTORY*
	A file named _key_ there is the default signing key.

*NOTIFY_SOCKET*, *WATCHDOG_USEC*
	Readiness and the watchdog, as in *sd_notify*(3).

*LISTEN_FDS*
	A listening socket that systemd passes is used for the feed; see *sd_listen_fds*(3).

*SANKI_MODULE_RUNNER*
	The program that runs WebAssembly modules, instead of *sanki-module*(1).

# FILES

In the state directory:

_sankid.db_
	The database. Copy it with *sankictl backup*.

_key_
	The signing key, created with the database. Copy it with *sankictl backup --key*.

_admin.sock_
	For *sankictl*(1); only the daemon's user and root can use it.

_plugin.sock_, _plugin.receipts_, _plugin.memory_
	For *sankid-strfry*(1); the daemon's group can use them.

_rules/_
	Manifests and modules of other rule systems.

# EXIT STATUS

0 after a clean stop, 1 on an error, 2 on a fault of usage, and 78 when the settings, the key or the
state directory keep it from starting. systemd does not restart it after the last two.

# SEE ALSO

*sankictl*(1), *sankid.conf*(5), *sankid-strfry*(1)
