admin_sources = files(
  'admin.c',
  'call.c',
  'connections.c',
  'control.c',
  'lookups.c',
  'metrics.c',
  'plugin.c',
  'request.c',
  'rules.c',
  'status.c',
  'sweep.c',
  'transfer.c',
)
