club_sources = files(
  'admission.c',
  'club.c',
  'lanes.c',
  'quota.c',
)
