# samovar_add_plugin(<name> SOURCES <file>... [LIBRARIES <library>...])
# Builds <name>.so, as the target plugin_<name>, from files that use SAMOVAR_STEP and its kin.
function(samovar_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(plugin_${name} MODULE ${arg_SOURCES})
  target_link_libraries(plugin_${name} PRIVATE Samovar::samovar ${arg_LIBRARIES})
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
