page = custom_target('page',
  input: files(
    'page/index.html',
  ),
  output: 'page_files.c',
  command: [find_program('embed-page'), '@INPUT@'],
  capture: true,
)
feed_sources = files(
  'connection.c',
  'delivery.c',
  'documents.c',
  'feed.c',
  'http.c',
  'information.c',
  'intake.c',
  'listener.c',
  'messages.c',
  'quota.c',
  'routes.c',
  'subscriptions.c',
) + [page]
