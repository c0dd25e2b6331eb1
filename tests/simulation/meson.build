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
    'main.c', 'node.c', 'oracle.c', 'players.c', 'plugin.c', 'post.c', 'relay.c', 'sabotage.c',
    'schedule.c', 'timeline.c', 'truth.c',
  ) + follow_logic_sources + files('../../daemon/club/clock.c'),
  dependencies: ingest, link_args: simulation_link_args,
)
test('simulation', simulation, args: ['800', '1'], suite: 'simulation', timeout: 600)

# Each stops at the first world that shows the lack.
foreach mechanism : [
  'waiting', 'settling', 'provenance', 'start-of-trust', 'late-pushes', 'closings',
  'excuse-unseen', 'excuse-deleted', 'excuse-unattested', 'excuse-grace', 'excuse-gap',
  'excuse-outage', 'vanished-events', 'deleted-plies', 'deletion-requests', 'outages',
  'stated-outages', 'rollback-counter', 'controls', 'receipts', 'plugin-outages',
]
  test('simulation without ' + mechanism, simulation,
    args: ['20000', '1', '--without', mechanism], suite: 'simulation', timeout: 600)
endforeach
