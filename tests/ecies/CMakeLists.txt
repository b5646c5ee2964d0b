target_sources(modlane_test_cases PRIVATE ecies_test.cpp)
target_link_libraries(modlane_test_cases PUBLIC modlane::ecies)
if(TARGET modlane_service)
  target_sources(modlane_test_cases PRIVATE service_test.cpp)
  target_link_libraries(modlane_test_cases PUBLIC modlane::service)
endif()

# .ci/ecies builds the fuzz targets with libFuzzer. This tells editors and clang-tidy their flags.
add_library(modlane_fuzz_targets OBJECT EXCLUDE_FROM_ALL fuzz_curves.cpp fuzz_keys.cpp fuzz_message.cpp
            fuzz_request.cpp)
target_include_directories(modlane_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
