ctl_sources = files(
  'backup.c',
  'control.c',
  'damage.c',
  'draft.c',
  'dump_reader.c',
  'explain.c',
  'export.c',
  'import.c',
  'judging.c',
  'kernel.c',
  'link.c',
  'lists.c',
  'perft.c',
  'remains.c',
  'rules_option.c',
  'sankictl.c',
  'status.c',
  'terminal.c',
  'verify.c',
  'verify_load.c',
  'words.c',
)

install_data('sankictl.bash', rename: 'sankictl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_symlink('sankid', pointing_to: 'sankictl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
