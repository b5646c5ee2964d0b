// Catch2 3 comes with its own main.
#define CATCH_CONFIG_MAIN
#include "tests/support/catch.hpp"
