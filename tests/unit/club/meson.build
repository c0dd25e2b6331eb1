unit_suites += {
  'quota': [files('quota.c', '../../../daemon/club/quota.c'), [storage]],
}
