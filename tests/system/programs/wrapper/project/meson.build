project('sum', 'c', default_options: ['warning_level=3', 'werror=true'])
sum = shared_library('sum', 'sum.c', dependencies: dependency('openmp'))
executable('main', 'main.c', link_with: sum)
