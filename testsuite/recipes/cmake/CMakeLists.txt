cmake_minimum_required(VERSION 3.13)
project(app C)
option(PROFILE "Count calls and sample with mcountmt" OFF)

find_package(Threads REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE Threads::Threads)

if(PROFILE)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(MCOUNTMT REQUIRED IMPORTED_TARGET mcountmt)
  target_compile_options(app PRIVATE -pg)
  target_link_libraries(app PRIVATE PkgConfig::MCOUNTMT)
endif()
