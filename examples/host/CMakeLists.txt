cmake_minimum_required(VERSION 3.25)
project(SamovarHosts LANGUAGES CXX)

find_package(Samovar REQUIRED)

add_executable(run_file run_file.cpp)
target_link_libraries(run_file PRIVATE Samovar::samovar)

add_executable(push_rows push_rows.cpp)
target_link_libraries(push_rows PRIVATE Samovar::samovar)
