target_sources(modlane_tests PRIVATE expression_test.cpp integer_test.cpp text_formula_test.cpp)
