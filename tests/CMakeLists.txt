find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

# Every back end of any build, then the models. A test fails if one is missing here.
set(backends portable avx2 avx512ifma model32 model52 model64)

add_executable(modlane_tests)
target_include_directories(modlane_tests PRIVATE ${PROJECT_SOURCE_DIR})
list(JOIN backends "," backend_names)
target_compile_definitions(modlane_tests PRIVATE MODLANE_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
                                                 MODLANE_TEST_BACKENDS="${backend_names}")
# Tests spend their time in the library and in GMP, and optimising them takes longer than it saves.
target_compile_options(modlane_tests PRIVATE -O0)
target_link_libraries(modlane_tests PRIVATE modlane Catch2::Catch2 Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp algorithms/*.cpp kernels/*.cpp modulus/*.cpp
     program/*.cpp schedule/*.cpp sketches/*.cpp vectors/*.cpp)
target_sources(modlane_tests PRIVATE ${sources})
set_source_files_properties(support/models.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-strict-aliasing")

add_test(NAME host COMMAND modlane_tests "~[backend]")
foreach(backend IN LISTS backends)
  add_test(NAME ${backend} COMMAND modlane_tests "[backend]~[slow]~[vectors]")
  add_test(NAME ${backend}_slow COMMAND modlane_tests "[backend][slow]~[vectors]")
  add_test(NAME ${backend}_vectors COMMAND modlane_tests "[backend][vectors]")
  set_tests_properties(${backend} ${backend}_slow ${backend}_vectors PROPERTIES
                       ENVIRONMENT MODLANE_TEST_BACKEND=${backend} SKIP_RETURN_CODE 77)
  set_tests_properties(${backend}_slow PROPERTIES LABELS slow)
  set_tests_properties(${backend}_vectors PROPERTIES LABELS vectors)
endforeach()

add_subdirectory(text)
if(MODLANE_BUILD_CLI)
  add_subdirectory(cli)
endif()
