# Only Highway's headers are used: see reader/scan.cpp.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

samovar_add_family()
target_include_directories(plugin_text PRIVATE .)
target_include_directories(plugin_text SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
