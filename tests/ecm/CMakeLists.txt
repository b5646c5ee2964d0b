target_sources(modlane_test_cases PRIVATE ecm_test.cpp p_plus_minus_one_test.cpp polynomial_test.cpp search_test.cpp)
target_link_libraries(modlane_test_cases PUBLIC modlane::factor)
if(TARGET modlane_emulated_tests)
  target_sources(modlane_emulated_tests PRIVATE device_test.cpp)
endif()

if(TARGET modlane_cli)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  add_test(NAME ecm_slow COMMAND Python3::Interpreter -B -m unittest slow_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(ecm_slow PROPERTIES LABELS "slow;long" TIMEOUT 600
    ENVIRONMENT "MODLANE=$<TARGET_FILE:modlane_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endif()
