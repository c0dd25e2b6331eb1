unit_suites += {
  'core-agenda': [files('agenda.c'), [core]],
}
