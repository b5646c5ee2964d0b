find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

# Every back end of any build, then the models. A test fails if one is missing here.
set(backends portable avx2 avx512f avxifma avx512ifma neon cuda spu avxifma_vl model32 model52
             model64)

# The cases are compiled once, and linked with the CUDA runtime or with its emulator.
add_library(modlane_test_settings INTERFACE)
target_include_directories(modlane_test_settings INTERFACE ${PROJECT_SOURCE_DIR})
list(JOIN backends "," backend_names)
target_compile_definitions(
  modlane_test_settings INTERFACE MODLANE_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
                                  MODLANE_TEST_BACKENDS="${backend_names}")
# Tests spend their time in the library and in GMP, and optimising them takes longer than it saves.
target_compile_options(modlane_test_settings INTERFACE -O0)
target_link_libraries(modlane_test_settings INTERFACE modlane modlane_test_encodings Catch2::Catch2
                                                      Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp algorithms/*.cpp kernels/*.cpp modulus/*.cpp
     program/*.cpp schedule/*.cpp vectors/*.cpp)
add_library(modlane_test_cases OBJECT ${sources})
target_link_libraries(modlane_test_cases PUBLIC modlane_test_settings)
set(MODLANE_MODEL_OPTIMISATION "$<IF:$<CONFIG:Debug>,-O1,-O2>" CACHE STRING
    "How the tests' models are optimised; -O0 suits a build that does not run them")
set_source_files_properties(support/models.cpp PROPERTIES
                            COMPILE_OPTIONS "${MODLANE_MODEL_OPTIMISATION};-fno-strict-aliasing")
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# The first sets up Catch2's header, and the second has a `repeat` of its own.
set_source_files_properties(support/main.cpp program/random_formulas_test.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(modlane_tests)
target_link_libraries(modlane_tests PRIVATE modlane_test_cases)

function(add_backend_tests name executable backend)
  add_test(NAME ${name} COMMAND ${executable} "[backend]~[slow]~[vectors]")
  add_test(NAME ${name}_slow COMMAND ${executable} "[backend][slow]~[kernels]~[vectors]")
  add_test(NAME ${name}_sizes COMMAND ${executable} "[backend][slow][kernels]")
  add_test(NAME ${name}_vectors COMMAND ${executable} "[backend][vectors]")
  set_tests_properties(${name} ${name}_slow ${name}_sizes ${name}_vectors PROPERTIES
                       ENVIRONMENT MODLANE_TEST_BACKEND=${backend} SKIP_RETURN_CODE 77)
  set_tests_properties(${name}_slow ${name}_sizes PROPERTIES LABELS slow)
  set_tests_properties(${name}_vectors PROPERTIES LABELS vectors)
  if(name MATCHES "^(model|spu|emulated)")
    set_property(TEST ${name}_slow ${name}_sizes APPEND PROPERTY LABELS long)
  endif()
endfunction()

add_subdirectory(cuda)
add_test(NAME host COMMAND modlane_tests "~[backend]~[slow]")
add_test(NAME host_slow COMMAND modlane_tests "[slow]~[backend]")
set_tests_properties(host_slow PROPERTIES LABELS slow)
foreach(backend IN LISTS backends)
  add_backend_tests(${backend} modlane_tests ${backend})
endforeach()
if(MODLANE_AVXIFMA AND MODLANE_ASSEMBLES_AVXIFMA)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  set(objects $<FILTER:$<TARGET_OBJECTS:modlane>,INCLUDE,simd/avx512ifma.cpp>
              $<FILTER:$<TARGET_OBJECTS:modlane>,INCLUDE,simd/avxifma.cpp>)
  if(TARGET modlane_avxifma_vl)
    list(APPEND objects $<TARGET_OBJECTS:modlane_avxifma_vl>)
  endif()
  add_test(NAME avxifma_encoding
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/kernels/encoding.py ${objects})
endif()

add_subdirectory(text)
foreach(area IN ITEMS factor ecm dlog curves ecies paillier spu fuzz)
  add_subdirectory(${area})
endforeach()
if(MODLANE_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(MODLANE_BUILD_C)
  add_subdirectory(c)
endif()
