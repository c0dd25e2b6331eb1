failing_allocations = declare_dependency(
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc')
unit_suites += {
  'kernel-memory': [files('memory.c'), [kernel, failing_allocations]],
  'kernel-notation': [files('notation.c'), [kernel]],
  'kernel-perft': [files('perft.c'), [kernel]],
  'kernel-play': [files('play.c'), [kernel]],
  'kernel-position': [files('position.c'), [kernel]],
  'kernel-selection': [files('selection.c', 'game.c'), [kernel]],
  'kernel-session': [files('session.c', 'game.c'), [kernel]],
}
