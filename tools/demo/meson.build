sanki_demo = executable('sanki-demo', 'conversation.c', 'main.c', dependencies: [games, lws])
