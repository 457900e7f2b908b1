find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(etlauto ${sources})
target_compile_definitions(etlauto PRIVATE SAMOVAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(etlauto PRIVATE samovar_automation samovar_console samovar_cli CLI11::CLI11)
# CLI11 takes several times as long to compile when optimised, and it runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
samovar_install_program(etlauto "schedule jobs by control files and business dates" COMPONENT scheduler)
set_property(GLOBAL APPEND PROPERTY SAMOVAR_SEPARATE_PACKAGES scheduler)
