rules_sources = files('rules.c')
rules_file_source = files('file.c')

# Loading rule systems and running modules, which sankictl does too.
rule_loader = declare_dependency(
  link_with: static_library('rule_loader',
    rules_file_source + files('directory.c', 'host.c', 'queue.c', 'rule_files.c', 'runner.c'),
    dependencies: [validator, config, threads]),
  dependencies: [validator, config, threads],
)
