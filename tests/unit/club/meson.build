unit_suites += {
  'club-clock': [files('clock.c', '../../../daemon/club/clock.c'), [ingest]],
  'lanes': [files('lanes.c', '../../../daemon/club/lanes.c'), [ingest]],
  'quota': [files('quota.c', '../../../daemon/club/quota.c'), [storage]],
}
