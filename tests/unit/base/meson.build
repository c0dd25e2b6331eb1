unit_suites += {
  'fair-queue': [files('fair_queue.c'), []],
  'id-map': [files('id_map.c'), []],
  'json': [files('json.c'), []],
}
