target_sources(modlane_test_cases PRIVATE spu_test.cpp)

add_test(NAME spu_instructions COMMAND modlane_tests "[spu][vectors]")
set_tests_properties(spu_instructions PROPERTIES ENVIRONMENT MODLANE_TEST_BACKEND=spu
                     SKIP_RETURN_CODE 77 LABELS vectors)
