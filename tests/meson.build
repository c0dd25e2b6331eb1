subdir('unit')
subdir('faults')
subdir('optional/differential')
subdir('fuzz')
