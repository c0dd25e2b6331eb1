sankictl_sources = files(
  'abi_lines.c',
  'sankictl.c',
)
sankictl = executable('sankictl', sankictl_sources,
  dependencies: [base, kernel],
  install: true,
)
