add_executable(pan capture.cpp main.cpp)
target_link_libraries(pan PRIVATE samovar_cli)
samovar_install_program(pan "run a Kettle transformation" ALIASES pan.sh)
