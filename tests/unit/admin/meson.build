unit_suites += {
  'admin-listings': [files('listings.c'), [storage]],
  'admin-retention': [files('retention.c'), [storage]],
}
