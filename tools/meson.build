subdir('games')
subdir('demo')
