storage_sources = files(
  'agenda.c',
  'archive.c',
  'bans.c',
  'events.c',
  'feed_query.c',
  'inquiries.c',
  'judgements.c',
  'lookup.c',
  'outbox.c',
  'postings.c',
  'relays.c',
  'schema.c',
  'sql.c',
  'store.c',
  'subjects.c',
)
storage = declare_dependency(
  link_with: static_library('storage', storage_sources, dependencies: [validator, sqlite, threads]),
  dependencies: [validator, sqlite, threads],
)
