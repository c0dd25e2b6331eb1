nostr_sources = files(
  'client_message.c',
  'event.c',
  'event_read.c',
  'filter.c',
  'keys.c',
  'negentropy.c',
  'negentropy_relay.c',
  'nip11.c',
  'nip19.c',
  'packed.c',
  'relay_message.c',
  'url.c',
)
nostr = declare_dependency(
  link_with: static_library('nostr', nostr_sources, dependencies: [base, cjson, secp256k1]),
  dependencies: [base, cjson, secp256k1],
)
