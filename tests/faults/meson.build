shared_module('inject', 'inject.c', c_args: '-fno-builtin', override_options: ['b_sanitize=none'])
shared_module('stalled_dns', 'stalled_dns.c', override_options: ['b_sanitize=none'],
  dependencies: cc.find_library('dl', required: false))
