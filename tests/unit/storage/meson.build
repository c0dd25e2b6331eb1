unit_suites += {
  'store': [files('store.c'), [storage]],
}
