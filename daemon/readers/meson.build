readers_sources = files('readers.c')
