include(CMakeFindDependencyMacro)
find_dependency(fmt)

include(${CMAKE_CURRENT_LIST_DIR}/SamovarTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SamovarPlugin.cmake)
