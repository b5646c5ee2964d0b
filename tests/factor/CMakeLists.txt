target_sources(modlane_test_cases PRIVATE prime_test.cpp)
