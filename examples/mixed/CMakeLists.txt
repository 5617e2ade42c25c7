cmake_minimum_required(VERSION 3.18)
project(rod C CXX Fortran)

find_package(offload REQUIRED)

add_executable(rod main.f90 step.c energy.cc)
target_link_libraries(rod PRIVATE offload::offload)
