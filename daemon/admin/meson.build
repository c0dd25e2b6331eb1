admin_sources = files(
  'admin.c',
  'arguments.c',
  'call.c',
  'club.c',
  'connections.c',
  'control.c',
  'distrust.c',
  'games.c',
  'lookups.c',
  'plugin.c',
  'rules.c',
  'transfer.c',
)
