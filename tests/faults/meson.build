shared_module('inject', 'inject.c', c_args: '-fno-builtin', override_options: ['b_sanitize=none'])
