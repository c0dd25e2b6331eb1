simulation = executable('simulation',
  files('main.c', 'oracle.c', 'relay.c', 'sabotage.c') + follow_logic_sources,
  dependencies: [ingest, games],
)
test('simulation', simulation, args: ['100000', '1'], suite: 'simulation', timeout: 600)
foreach rule : ['waiting', 'settling', 'provenance']
  test('simulation without ' + rule, simulation,
    args: ['1000000', '1', rule], suite: 'simulation', timeout: 600)
endforeach
