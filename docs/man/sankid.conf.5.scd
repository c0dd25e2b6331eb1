sankid.conf(5)

# NAME

sankid.conf - settings for sankid

# DESCRIPTION

The service reads _/etc/sankid/sankid.conf_. It is UTF-8 text: sections in brackets, and one
_key_ = _value_ a line. A *;* or *#* at the start of a line, or after a space, begins a comment. An
unknown or repeated key is an error.

A duration is seconds, or a number with *s*, *m*, *h*, *d*, *w* or *y*. A size is bytes, or a number
with *K*, *M*, *G* or *T*. A relative path starts from the file's directory.

*sankictl reload* applies changes, except to *state_dir*, *key_file* and *listen*, which need a
restart.

# [daemon]

*state_dir* = _path_
	The database, the key and the sockets. See *sankid*(8) for the default.

*key_file* = _path_
	The signing key, as an nsec or in hex. By default the systemd credential named _key_, or else
	the file _key_ in the state directory.

*log_level* = info
	One of error, warning, info and debug.

# [relay.NAME]

One section for each relay to follow or to publish to.

*url* = _URL_
	Where to connect: ws:// or wss://. Required.

*public_url* = _URL_
	The URL that players designate, if it differs. Repeat it if the relay has, or had, more names.

*follow* = true
	With false, sankid only publishes to it.

*past_tolerance* = _seconds_
	Vouch that the relay refuses Sanki events dated further back than this: 1 to 5. That makes it
	a clock although its NIP-11 doesn't say so.

*trusted_since* = _date_
	It has been a clock since then, in UTC: 2027-01-01 or 2027-01-01T12:00:00Z.

*keeps_evidence* = false
	Vouch that it never drops Sanki events.

*timestamper* = _key_
	Vouch that it holds the whole record of this timestamper's sessions. An npub or hex; may be
	repeated.

*publish_notices* = true, *publish_results* = false
	What is sent to this relay.

*ca_file* = _path_
	Certificates to trust instead of the system's.

# [club]

*enabled* = _true or false_
	Whether sankid is a timing relay itself. By default it is when it follows no relay.

*member* = _key_
	With any members, only they can start games. An npub or hex; may be repeated.

*min_pow* = 0
	The proof of work that a challenge needs, in bits.

*timestamper* = _key_
	A key whose attested sessions are played here and nowhere else. May be repeated.

*extra_kinds* = _kind_, ...
	Kinds to keep, besides Sanki's and those that its apps use.

# [feed]

*listen* = 127.0.0.1:7447
	A numeric address and a port.

*public_url* = _URL_
	The URL that clients know the feed by, and the built-in relay's name. By default ws:// and the
	address. Repeat it for more names.

*name* = sankid
	Its name in NIP-11 and in its profile.

*announce* = _true_|_false_
	Sign a profile, a relay list and a NIP-89 handler, for the feed and the relays that sankid
	publishes to. If this is not set and you supplied the key, only the feed has them, so that they
	replace no profile of yours.

*public_metrics* = false
	Serve /metrics through a proxy and to public addresses too.

*max_connections* = 4096
	How many clients may be connected.

# [judgement]

*settle* = 12s
	How long a followed relay may take to store a Ply that it has admitted. Too short a time can
	make a verdict false.

*grace* = 60s
	How long to wait for an attested session's events after its Conclusion's attestation.

# [outbox]

*size* = 10000, *age* = 7d
	How many events may wait for each relay, and for how long.

# [rules]

*directory* = _path_
	Manifests and modules. By default _rules_ in the state directory.

*reference_id* = _id_
	Vouch that this Rule System event denotes the reference rules. May be repeated.

# [retention]

*stray_size* = 256M, *stray_age* = 7d
	How much is kept of the events that belong to no session, and for how long.

*evidence_age* = forever
	How long a settled session keeps its Plies and Conclusions after the last one came. Its
	judgements stay.

*min_free* = 256M
	With less free disk space, new sessions are refused and running ones go on.

# EXAMPLE

```
[relay.main]
url = ws://127.0.0.1:7777
public_url = wss://relay.example.org
past_tolerance = 1

[feed]
public_url = wss://sanki.example.org
```

# SEE ALSO

*sankid*(8), *sankictl*(1)
