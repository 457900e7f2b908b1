find_program(HELP2MAN help2man REQUIRED)

# samovar_install_program(<target> <summary> [COMPONENT <component>] [ALIASES <name>...])
# The program goes to libexec, and bin gets a link, a manual page and completion for its name and each alias. The name
# "pan" is a component that no package holds, since Debian's newsreader owns it.
function(samovar_install_program target summary)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" COMPONENT ALIASES)
  if(NOT arg_COMPONENT)
    set(arg_COMPONENT runtime)
  endif()
  get_target_property(program ${target} OUTPUT_NAME)
  if(NOT program)
    set(program ${target})
  endif()
  set(home ${CMAKE_INSTALL_FULL_LIBEXECDIR}/samovar)
  file(RELATIVE_PATH library_from_home ${home} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH home_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${home})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${library_from_home})
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/samovar COMPONENT ${arg_COMPONENT})

  set(staged ${CMAKE_CURRENT_BINARY_DIR}/staged)
  file(MAKE_DIRECTORY ${staged})
  add_custom_command(OUTPUT ${staged}/page.1 DEPENDS ${target} VERBATIM
    COMMAND ${HELP2MAN} --no-info --name=${summary} --version-string=${PROJECT_VERSION} --source=Samovar
            --output=${staged}/page.1 $<TARGET_FILE:${target}>)
  add_custom_target(${target}_manual ALL DEPENDS ${staged}/page.1)

  foreach(name IN LISTS program arg_ALIASES)
    set(component ${arg_COMPONENT})
    if(name STREQUAL pan)
      set(component unpackaged)
    endif()
    file(CREATE_LINK ${home_from_bin}/${program} ${staged}/${name} SYMBOLIC)
    install(FILES ${staged}/${name} TYPE BIN COMPONENT ${component})
    install(FILES ${staged}/page.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME ${name}.1 COMPONENT ${component})
    install(FILES ${PROJECT_SOURCE_DIR}/cmake/package/completion.bash
      DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name} COMPONENT ${component})
  endforeach()
endfunction()
