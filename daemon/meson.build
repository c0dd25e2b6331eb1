subdir('ingest')
subdir('readers')
subdir('status')
subdir('club')
subdir('feed')
subdir('admin')
subdir('follow')

sankid = executable('sankid',
  files(
    'daemon.c',
    'key.c',
    'large_job.c',
    'main.c',
    'port.c',
    'reload.c',
    'retention_timer.c',
    'snapshot.c',
    'state_dir.c',
  ),
  admin_sources,
  club_sources,
  feed_sources,
  follow_sources,
  pipeline_sources,
  readers_sources,
  rules_sources,
  status_sources,
  dependencies: [ingest, rule_loader, lws, ssl, systemd, threads],
  c_args: '-DSERVICE_CONFIG_FILE="@0@"'.format(config_file),
  install: true,
)
