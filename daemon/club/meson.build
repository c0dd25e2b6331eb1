club_sources = files('club.c')
