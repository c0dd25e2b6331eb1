executable('generate-requests', 'generate.c', 'player.c', 'setups.c',
  dependencies: kernel, build_by_default: false)
