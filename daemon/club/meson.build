club_sources = files(
  'admission.c',
  'clock.c',
  'club.c',
  'lanes.c',
  'policy.c',
  'quota.c',
)
