games_sources = files('games.c', 'line.c', 'script.c', 'stage.c')
games = declare_dependency(
  link_with: static_library('games', games_sources, dependencies: [kernel, nostr]),
  dependencies: [kernel, nostr],
)
sanki_games = executable('sanki-games', 'main.c', dependencies: games)
