# The client as a CMake project, which finds an installed Sumfact.
cmake_minimum_required(VERSION 3.13)
project(client C)

find_package(Sumfact 99 QUIET)
if(Sumfact_FOUND)
  message(FATAL_ERROR "Sumfact ${Sumfact_VERSION} was taken for release 99")
endif()
find_package(Sumfact 0.1 REQUIRED)
message(STATUS "Sumfact is in ${Sumfact_PRECISION} precision")

add_executable(client client.c)
target_link_libraries(client PRIVATE Sumfact::Sumfact)
