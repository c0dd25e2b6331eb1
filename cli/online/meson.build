online_sources = files(
  'alterations.c',
  'backup.c',
  'control.c',
  'draft.c',
  'explain.c',
  'export.c',
  'import.c',
  'judging.c',
  'link.c',
  'lists.c',
  'status.c',
  'terminal.c',
  'words.c',
)

install_data('sankictl.bash', rename: 'sankictl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_symlink('sankid', pointing_to: 'sankictl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
