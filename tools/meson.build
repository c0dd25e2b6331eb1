subdir('games')
