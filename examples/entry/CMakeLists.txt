cmake_minimum_required(VERSION 3.25)
project(FreeSpaceEntry LANGUAGES CXX)

find_package(Samovar REQUIRED)
samovar_add_plugin(free_space SOURCES free_space.cpp)
