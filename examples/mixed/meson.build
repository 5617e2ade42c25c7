project('rod', 'c', 'cpp', 'fortran')

offload = dependency('offload')

executable('rod', 'main.f90', 'step.c', 'energy.cc', dependencies: offload, link_language: 'fortran')
