scene = declare_dependency(
  link_with: static_library('scene', 'scene.c', dependencies: [check, validator],
    c_args: cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments')),
  dependencies: validator,
)
foreach name : ['closed', 'deleted', 'fault', 'finality', 'hopeless',
                'module', 'publication', 'story', 'trust']
  unit_suites += {'validator-' + name: [files(name + '.c'), [scene]]}
endforeach
