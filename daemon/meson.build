# What runs with no socket, thread or clock; the simulation links it too.
core_sources = files(
  'core/configure.c',
  'core/core.c',
  'core/intake.c',
  'core/publishing.c',
  'core/reports.c',
  'core/revision.c',
  'core/waiting.c',
  'item.c',
  'log.c',
)
core = declare_dependency(
  link_with: static_library('core', core_sources, dependencies: [storage, config]),
  dependencies: [storage, config],
)

subdir('feed')
subdir('rules')
subdir('admin')
subdir('follow')

sankid = executable('sankid',
  files(
    'clock.c',
    'daemon.c',
    'jobs.c',
    'main.c',
    'pipeline/pipeline.c',
    'pipeline/worker.c',
    'pipeline/writer.c',
    'reload.c',
    'state_dir.c',
    'timing_relay.c',
  ) + admin_sources + feed_sources + follow_sources + rules_sources,
  dependencies: [core, rule_loader, lws, ssl, systemd, threads],
  install: true,
)
