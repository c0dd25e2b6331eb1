unit_suites += {
  'id-map': [files('id_map.c'), []],
  'json': [files('json.c'), []],
}
