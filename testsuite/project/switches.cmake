
foreach(switch auto openmp openacc)
  add_executable(with_${switch} switches.c)
  target_link_libraries(with_${switch} PRIVATE offload::${switch})
endforeach()
target_link_libraries(with_auto PRIVATE offload::report offload::offload)
set_property(TARGET rod PROPERTY OFFLOAD_ARGUMENTS no-warnings keep=.)
