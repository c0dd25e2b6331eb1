executable('generate-requests', 'generate.c', 'player.c',
  dependencies: kernel, build_by_default: false)
