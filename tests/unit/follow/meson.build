rig = static_library('follower_rig', files('rig.c') + follow_logic_sources,
  dependencies: [ingest, check],
  c_args: cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments'))
rig = declare_dependency(link_with: rig, dependencies: ingest)
unit_suites += {
  'follower-connection': [files('connection.c'), [rig]],
  'follower-paging': [files('paging.c'), [rig]],
  'follower-proofs': [files('proofs.c'), [rig]],
  'relay-clock': [files('relay_clock.c'), [rig]],
  'relay-speech': [files('relay_speech.c'), [validator]],
}
