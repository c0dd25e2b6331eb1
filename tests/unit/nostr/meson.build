unit_suites += {
  'event-packed': [files('event_packed.c'), [nostr]],
  'event-read': [files('event_read.c'), [nostr]],
  'event-url': [files('event_url.c'), [nostr]],
}
