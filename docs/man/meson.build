scdoc = find_program('scdoc', required: false, native: true)
pages = ['sankid.8', 'sankictl.1', 'sankid-strfry.1', 'sankid.conf.5']
if wasmtime.found()
  pages += 'sanki-module.1'
endif
foreach page : scdoc.found() ? pages : []
  custom_target(page, input: page + '.scd', output: page,
    command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
