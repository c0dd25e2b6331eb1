unit_suites += {
  'ingest-agenda': [files('agenda.c'), [ingest]],
  'pipeline': [[files('pipeline.c'), pipeline_sources], [ingest, threads]],
}
