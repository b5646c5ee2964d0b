# As C++, so that a build needs no second compiler. .ci/packages compiles it as C.
set_source_files_properties(interface_test.c PROPERTIES LANGUAGE CXX)
add_executable(modlane_c_test interface_test.c)
target_link_libraries(modlane_c_test PRIVATE modlane::c PkgConfig::modlane_gmp)
add_test(NAME c_interface COMMAND modlane_c_test)
