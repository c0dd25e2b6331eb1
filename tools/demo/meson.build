sanki_demo = executable('sanki-demo', 'conversation.c', 'dialogue.c', 'exhibition.c', 'main.c',
  dependencies: [games, lws, cjson],
)
