online_sources = files(
  'backup.c',
  'control.c',
  'explain.c',
  'export.c',
  'import.c',
  'link.c',
  'lists.c',
  'status.c',
  'terminal.c',
  'words.c',
)
