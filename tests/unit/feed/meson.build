unit_suites += {
  'client-message': [files('client_message.c'), [nostr]],
  'feed-query': [files('feed_query.c'), [storage]],
}
