add_executable(kitchen export.cpp main.cpp)
target_link_libraries(kitchen PRIVATE samovar_cli)
