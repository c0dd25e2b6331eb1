sankictl(1)

# NAME

sankictl - control sankid, and check Sanki games offline

# SYNOPSIS

*sankictl* [*--socket* _PATH_] [*--json*] _VERB_ ...

# OPTIONS

*--socket* _PATH_
	The daemon's admin.sock. The default is $SANKID_SOCKET, else the one in this user's default
	state directory, else /var/lib/sankid/admin.sock.

*--json*
	Print one JSON object a line.

*--help*, *--version*
	Print the usage or the version. After a verb, *--help* describes that verb.

An _ID_ or _KEY_ is 64 hex digits, enough of the first digits to be unique, or a NIP-19 note,
nevent, npub or nprofile. A _TIME_ is a date in UTC (2027-01-31 or 2027-01-31T12:00:00Z), a Unix
time, or a duration before now (2h, 7d).

# VERBS FOR THE DAEMON

*status*
	Health, counts, lag, queues, the outbox, the database's size and the daemon's key.

*doctor*
	Check the whole set-up, and say what is wrong and how to mend it. It exits with 1 when it finds
	a fault, such as that the daemon is not running; a note is only advice. It reads the NIP-11
	document of the club, and of a relay with the plugin, at its public URL.

*relays*
	Each relay's state and last error, whether it is a clock and why, and how far its record is
	complete.

*nip11* [*--check*] [_RELAY_]
	Print the NIP-11 document that strfry's proxy should serve: the relay's own, with the window of
	*sankid-strfry*(1). With *--check*, fetch the document at the relay's public URL instead, and
	exit with 1 unless it has that window. _RELAY_ is a name or a public URL, and is needed only if
	several relays have the plugin.

*explain* [*--story*] _ID_
	The judgement of a Conclusion or a session, with the moves, clocks, final board and skipped
	Plies, and what a pending Conclusion waits for. With *--json*, only the judgement, unless
	*--story* is given.

*sessions* [*--player* _KEY_] [*--state* _STATE_] [*--since* _TIME_] [*--until* _TIME_] [*--limit* _N_ | *--all*]
	Sessions, newest first; 50 unless told otherwise. The state is *open* until a player
	concludes, and then that of the canonical or else the latest Conclusion: *valid*, *invalid*,
	*pending* or *unverifiable*. Both times are inclusive.

*conclusions* [the same options] [*--reason* _REASON_]
	Judged Conclusions, newest first. *--player* selects those in that key's sessions, and
	*--reason* those with one reason, such as wrong_verdict.

*games* [the options of *sessions*] [*--variant* _NAME_] [*--cadence* _NAME_] [*--rules* _ID_]
	Games, the latest to start first. The state is *running*, *ended* (but unclaimed) or
	*concluded*. A variant may be a pairing, such as chess/ogi. The cadences are *blitz*, *rapid*,
	*byoyomi* and *correspondence*.

*standings* [the options of *games*]
	Wins, draws, losses and points from the results that stand, best first. *--player* gives that
	key's row.

*watch* [*--state* _STATE_]
	Print judgements as they are made or changed, until interrupted.

*rules*
	The rule systems held and the unknown ones seen, with their session counts and what to do.

*rules* add _SOURCE_ [_ID_]
	Have the club serve a Rule System event for good, from a file or from a relay's URL: the one
	with that _ID_, or else all in the file, or the reference's from the relay.

*import* [*--relay* _URL_] [*--ignore-damage*] _FILE_...
	Store the Sanki events of dumps; *-* is standard input. They count as timed only with
	*--relay*, which vouches that the dumps hold that relay's whole record of their sessions. If
	part of a dump is damaged or cannot be stored, the sessions that it may belong to are
	withheld, unless *--ignore-damage* is given.

*export* [*--relay* _URL_ | *--session* _ID_ | *--published*] [_FILE_]
	Write the received events, one a line, to a new file or to standard output. The options
	select what one relay delivered, one session's evidence, or the daemon's own events.

*export* *--pgn* [*--session* _ID_ | *--player* _KEY_ *--variant* _NAME_] [_FILE_]
	Write the games that have a result as PGN, latest first; or one session's game, with or
	without one. *--variant chess/chess* keeps to those that a chess program can replay.

*recheck* [_ID_]
	Judge one session, or all, again.

*distrust* _RELAY_ *--from* _TIME_ *--until* _TIME_ [*--undo*] [*--yes*]
	Say which results and notices rest on that relay's word in that time. With *--yes*, withdraw
	them: their games become *loose_relay*. *--undo* trusts the relay again, and restores them.
	_RELAY_ is the name of its section, or its public URL.

*republish*
	Sign the standing results and notices again, with the present key and in the present format,
	and send them to the relays at their pace.

*reload*
	Read the configuration and the rules again. After a fault the old ones go on running.

*backup* [*--key* _KEYFILE_] _FILE_
	Copy one moment of the database beside the socket into a new file, whether the daemon runs or
	not. With *--key*, also copy the key that is in use.

*restore* [*--key* _KEYFILE_] [*--moving*] _FILE_
	With the daemon stopped, check a backup and put it in the place of the database, and with
	*--key* restore the key too. What they replace is kept in the state directory. A club's games
	that were running get no result, unless *--moving* vouches that the daemon which the backup is
	of had been stopped for good.

*ban* [_KEY_], *unban* _KEY_
	Keep a key from starting games on the built-in relay, or let it again. Its running games can
	finish. With no key, *ban* lists the bans.

*member* [add _KEY_... | remove _KEY_...]
	Change the club's members, or list them. With any members, only they can start games.

# OFFLINE VERBS

*verify* [*--module* _FILE_] [*--rules* _PATH_] [*--ignore-damage*] _FILE_...
	Judge every Conclusion in dumps, taken as the timing relay's complete record. *--module*
	judges by that WebAssembly module, *--rules* adds a manifest, or a directory of them, and
	*--ignore-damage* judges although part of a dump is damaged.

*kernel* [*--rules* _MANIFEST_]
	Answer kernel ABI requests, one a line.

*perft* [*--rules* _MANIFEST_] _FEEN_ _DEPTH_
	Count the legal move sequences from a position.

The last two use the reference rules, unless *--rules* names another manifest.

# EXIT STATUS

0 fine, 1 error, 2 usage, 3 the daemon is not running, 4 *verify* found an invalid Conclusion.

# EXAMPLES

```
sankictl conclusions --state invalid --since 24h
sankictl explain 3fa85f64
sankictl export --session 3fa85f64 | sankictl verify -
```

# SEE ALSO

*sankid*(8), *sankid.conf*(5)
