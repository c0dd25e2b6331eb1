# What runs with no socket, thread or clock; the simulation links it too.
ingest_sources = files(
  'alive.c',
  'announcing.c',
  'configure.c',
  'events.c',
  'games.c',
  'ingest.c',
  'item.c',
  'large.c',
  'publishing.c',
  'receipts.c',
  'reports.c',
  'republishing.c',
  'requests.c',
  'results.c',
  'retention.c',
  'revision.c',
  'waiting.c',
)
ingest = declare_dependency(
  link_with: static_library('ingest', ingest_sources, dependencies: [storage, config]),
  dependencies: [storage, config],
)
pipeline_sources = files('pipeline.c', 'worker.c', 'writer.c')
