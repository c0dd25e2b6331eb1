admin_sources = files(
  'admin.c',
  'arguments.c',
  'call.c',
  'connections.c',
  'control.c',
  'listener.c',
  'lookups.c',
  'metrics.c',
  'plugin.c',
  'rules.c',
  'status.c',
  'transfer.c',
)
