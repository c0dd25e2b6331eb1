unit_suites += {
  'client-message': [files('client_message.c'), [nostr]],
  'feed-query': [files('feed_query.c'), [storage]],
  'interests': [files('interests.c', '../../../daemon/feed/interests.c'), [storage, lws]],
  'postings': [files('postings.c'), [storage]],
}
