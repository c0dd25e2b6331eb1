status_sources = files('health.c', 'json.c', 'metrics.c')
