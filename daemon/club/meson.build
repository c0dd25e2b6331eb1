club_sources = files(
  'admission.c',
  'club.c',
  'quota.c',
)
