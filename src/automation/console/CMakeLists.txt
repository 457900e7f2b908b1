find_package(nlohmann_json REQUIRED)
pkg_check_modules(console_libraries REQUIRED IMPORTED_TARGET cpp-httplib libsodium)

file(GLOB page CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg)
add_custom_command(OUTPUT page_files.cpp DEPENDS embed.cmake ${page} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=page_files.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(samovar_console STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(samovar_console PUBLIC samovar_automation
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::console_libraries Threads::Threads)
# These are mostly the templates of the JSON and HTTP libraries, which take long to optimise.
set_source_files_properties(http_server.cpp routes.cpp site.cpp PROPERTIES COMPILE_OPTIONS -Og)
