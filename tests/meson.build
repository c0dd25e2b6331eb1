subdir('unit')
subdir('faults')
