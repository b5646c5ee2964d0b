target_sources(modlane_test_cases PRIVATE dlog_test.cpp files_test.cpp groups_test.cpp instances.cpp
               resume_test.cpp walk_test.cpp)
target_link_libraries(modlane_test_cases PUBLIC modlane::dlog)
if(TARGET modlane_emulated_tests)
  target_sources(modlane_emulated_tests PRIVATE device_test.cpp)
endif()

# The test skips unless the command has MPI and this names a launcher.
if(TARGET modlane_cli)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  add_test(NAME cluster_slow COMMAND Python3::Interpreter -B cluster_test.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  get_target_property(launcher modlane_cluster MODLANE_MPIEXEC)
  set_tests_properties(cluster_slow PROPERTIES LABELS "slow;long" TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "MODLANE=$<TARGET_FILE:modlane_cli>;MPIEXEC=${launcher};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endif()
