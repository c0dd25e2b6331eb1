kernel = declare_dependency(include_directories: root, dependencies: base)
