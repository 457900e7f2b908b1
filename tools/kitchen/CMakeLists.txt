add_executable(kitchen main.cpp)
target_link_libraries(kitchen PRIVATE samovar_cli)
