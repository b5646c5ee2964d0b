install(TARGETS modlane_cli DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES completions/modlane.bash RENAME modlane
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completions/modlane.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh reads site-functions under /usr/local, but only vendor-completions under /usr.
foreach(folder IN ITEMS site-functions vendor-completions)
  install(FILES completions/modlane.zsh RENAME _modlane DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()

# The manual page comes from the command's own help, so a cross build has none.
if(NOT CMAKE_CROSSCOMPILING)
  install(CODE "
    set(program \"$<TARGET_FILE:modlane_cli>\")
    set(version ${PROJECT_VERSION})
    set(page \"${CMAKE_CURRENT_BINARY_DIR}/modlane.1\")
    include(\"${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake\")")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modlane.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
