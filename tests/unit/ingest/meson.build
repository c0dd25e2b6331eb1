unit_suites += {
  'ingest-agenda': [files('agenda.c'), [ingest]],
}
