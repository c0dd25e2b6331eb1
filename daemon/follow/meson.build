# The state machine, which has no socket, thread or clock.
follow_logic_sources = files(
  'audit.c',
  'auth.c',
  'connection.c',
  'dispatch.c',
  'follower.c',
  'inquirer.c',
  'live.c',
  'meeting.c',
  'paging.c',
  'query.c',
  'reissue.c',
  'relay_clock.c',
  'selection.c',
  'sender.c',
  'sweeps.c',
  'timers.c',
  'traffic.c',
)
follow_sources = follow_logic_sources + files(
  'dialer.c',
  'document.c',
  'followers.c',
  'link.c',
  'lookup.c',
)
