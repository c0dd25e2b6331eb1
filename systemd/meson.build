configure_file(input: 'sankid.service.in', output: 'sankid.service',
  configuration: {
    'bindir': get_option('prefix') / get_option('bindir'),
    'config_file': config_file,
  },
  install_dir: 'lib/systemd/system',
)
install_data('sankid.sysusers', rename: 'sankid.conf', install_dir: 'lib/sysusers.d')
