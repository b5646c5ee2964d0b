if(NOT MODLANE_HAS_CUDA)
  add_test(NAME emulated COMMAND sh -c "echo 'skipped: this build has no CUDA'; exit 77")
  set_tests_properties(emulated PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(modlane_emulator_tests emulator/interpreter_test.cpp emulator/main_test.cpp
                                      emulator/runtime_test.cpp)
target_include_directories(modlane_emulator_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(modlane_emulator_tests PRIVATE MODLANE_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_compile_options(modlane_emulator_tests PRIVATE -O0)
target_link_libraries(modlane_emulator_tests PRIVATE modlane_emulator Catch2::Catch2)
add_test(NAME emulator COMMAND modlane_emulator_tests)

# The emulator's objects come before the runtime's archive, so the linker takes nothing from that.
add_executable(modlane_emulated_tests auto_test.cpp compilation_test.cpp compiled_suite.cpp
                                      constant_time_test.cpp failures_test.cpp machine_test.cpp)
target_link_libraries(modlane_emulated_tests PRIVATE modlane_emulator modlane_test_cases)
add_backend_tests(emulated modlane_emulated_tests cuda)
add_test(NAME emulated_compiled COMMAND modlane_emulated_tests
         "[backend]~[slow]~[vectors],[backend][program],[backend][dlog],[backend][curves]~[vectors]")
set_tests_properties(emulated_compiled PROPERTIES LABELS "slow;long"
                     ENVIRONMENT "MODLANE_TEST_BACKEND=cuda;MODLANE_CUDA_COMPILE=always")
foreach(compiling IN ITEMS never always)
  add_test(NAME emulated_pausing_${compiling} COMMAND modlane_emulated_tests
           "[backend][sanitize]~[wide],[backend][program]~[slow],[backend][dlog]")
  set_tests_properties(emulated_pausing_${compiling} PROPERTIES ENVIRONMENT
    "MODLANE_TEST_BACKEND=cuda;MODLANE_TEST_PAUSING=1;MODLANE_CUDA_COMPILE=${compiling}")
endforeach()
add_test(NAME emulated_host COMMAND modlane_emulated_tests "~[backend]~[machine]~[auto]~[traces]~[slow]")
add_test(NAME emulated_traces COMMAND modlane_emulated_tests "[traces]")
add_test(NAME emulated_machine COMMAND modlane_emulated_tests "[machine]")
# With a CPU back end selected, nothing but the test starts the device.
set_tests_properties(emulated_machine emulated_traces PROPERTIES ENVIRONMENT MODLANE_TEST_BACKEND=portable)
# `auto` remembers the jobs before, so each of these has a process of its own.
foreach(topic IN ITEMS start card pause curves ecm search factor dlog)
  add_test(NAME emulated_auto_${topic} COMMAND modlane_emulated_tests "[auto][on_${topic}]")
  set_tests_properties(emulated_auto_${topic} PROPERTIES ENVIRONMENT MODLANE_TEST_BACKEND=portable)
endforeach()

if(TARGET modlane_emulated)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  add_test(NAME emulated_command COMMAND Python3::Interpreter -B -m unittest command_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(emulated_command PROPERTIES ENVIRONMENT
    "MODLANE=$<TARGET_FILE:modlane_emulated>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endif()

if(TARGET modlane_gpu_bench)
  add_executable(modlane_emulated_gpu $<TARGET_OBJECTS:modlane_gpu_probe>)
  target_link_libraries(modlane_emulated_gpu PRIVATE modlane_emulator modlane_gpu_bench)
  # The benchmark checks its own results. Its figures mean nothing here.
  add_test(NAME emulated_benchmark COMMAND modlane_emulated_gpu 32 256)
endif()

find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
add_test(NAME cuda_gates COMMAND Python3::Interpreter -B gates.py $<TARGET_FILE:modlane>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cuda_gates PROPERTIES LABELS long SKIP_RETURN_CODE 77
                     ENVIRONMENT_MODIFICATION PATH=path_list_append:${CUDAToolkit_BIN_DIR})
