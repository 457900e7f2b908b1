cmake_minimum_required(VERSION 3.25)
project(MaskStep LANGUAGES CXX)

find_package(Samovar REQUIRED)
samovar_add_plugin(mask SOURCES mask.cpp)

find_package(GTest REQUIRED)
add_executable(mask_test mask_test.cpp)
target_link_libraries(mask_test PRIVATE Samovar::samovar GTest::gtest_main)
target_compile_definitions(mask_test PRIVATE PLUGIN_DIRECTORY="$<TARGET_FILE_DIR:plugin_mask>")
