unit_suites += {
  'readers': [[files('readers.c'), readers_sources], [storage, threads]],
}
