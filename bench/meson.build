executable('limit', 'limit.c', dependencies: [secp256k1, threads])
executable('feed', 'feed.c', 'feed_socket.c', dependencies: [games, validator, threads])
executable('plugin-accept-all', 'plugin_accept_all.c')
