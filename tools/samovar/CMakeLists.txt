find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(samovar_program ${sources})
set_target_properties(samovar_program PROPERTIES OUTPUT_NAME samovar)
target_compile_definitions(samovar_program PRIVATE SAMOVAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(samovar_program PRIVATE samovar_cli CLI11::CLI11)
# CLI11 takes several times as long to compile when optimised, and it runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
samovar_install_program(samovar_program "check, preview, test and draw Kettle files")
