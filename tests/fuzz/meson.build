# name: [further sources, dependencies]
fuzz_targets = {
  'admin_line': [admin_sources + rules_sources + status_sources, [ingest, rule_loader, lws]],
  'abi': [[], [kernel]],
  'client_message': [[], [nostr]],
  'config': [[], [config]],
  'dump': [files('../../cli/ctl/damage.c', '../../cli/ctl/dump_reader.c',
    '../../cli/ctl/remains.c'), [validator]],
  'event': [[], [validator]],
  'feen': [[], [kernel]],
  'filter': [[], [nostr]],
  'frames': [files('../../daemon/feed/frames.c'), [base]],
  'game_filter': [files('../../daemon/feed/url_query.c'), [storage, lws]],
  'http_answer': [files('../../daemon/follow/http_answer.c'), [base]],
  'http_head': [files('../../daemon/feed/http_head.c'), [base]],
  'judge': [[], [validator]],
  'manifest': [[], [kernel]],
  'negentropy': [[], [nostr]],
  'notation': [[], [kernel]],
  'page_input': [files('../../daemon/feed/watch_request.c'), [storage]],
  'plugin_line': [[], [plugin]],
  'ply_content': [[], [kernel]],
  'relay_message': [[], [validator]],
}

foreach name, target : fuzz_targets
  if get_option('fuzz')
    executable('fuzz-' + name, name + '.c', target[0], dependencies: target[1],
      link_args: '-fsanitize=fuzzer')
  else
    # Compiled all the same, so that it keeps up with the code and is linted.
    static_library('fuzz-' + name, name + '.c', dependencies: target[1])
  endif
endforeach
