simulation_link_args = []
foreach name : [
  'clock_now', 'signer_sign', 'sqlite3_open_v2', 'store_commit', 'verifier_check',
  'fault_weigh', 'outage_that_flagged', 'views_search',
]
  simulation_link_args += '-Wl,--wrap=' + name
endforeach

simulation = executable('simulation',
  files(
    'allowances.c', 'answers.c', 'board.c', 'cheats.c', 'club.c', 'connection.c', 'faults.c',
    'main.c', 'node.c', 'oracle.c', 'players.c', 'post.c', 'relay.c', 'sabotage.c', 'schedule.c',
    'timeline.c', 'truth.c',
  ) + follow_logic_sources + files('../../daemon/club/clock.c'),
  dependencies: ingest, link_args: simulation_link_args,
)
