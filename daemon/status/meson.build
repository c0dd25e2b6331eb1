status_sources = files('doctor.c', 'health.c', 'json.c', 'metrics.c')
