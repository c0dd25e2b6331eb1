validator_sources = files(
  'admission.c',
  'attestation.c',
  'conclusion.c',
  'direct_challenge.c',
  'game_session.c',
  'hearing.c',
  'judgement.c',
  'kinds.c',
  'library.c',
  'open_challenge.c',
  'pairing.c',
  'ply.c',
  'publication.c',
  'rule_system.c',
  'tags.c',
  'terms.c',
)
validator = declare_dependency(
  link_with: static_library('validator', validator_sources, dependencies: [base, nostr, kernel]),
  dependencies: [base, nostr, kernel],
)
