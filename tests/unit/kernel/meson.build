unit_suites += {
  'kernel-perft': [files('perft.c'), [kernel]],
  'kernel-position': [files('position.c'), [kernel]],
  'kernel-selection': [files('selection.c', 'game.c'), [kernel]],
  'kernel-session': [files('session.c', 'game.c'), [kernel]],
}
