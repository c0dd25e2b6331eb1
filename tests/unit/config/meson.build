unit_suites += {
  'config': [files('config.c'), [config]],
  'config-values': [files('values.c'), [config]],
}
