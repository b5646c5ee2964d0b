target_sources(modlane PRIVATE
  expression.cpp
  printable.cpp
  read_integer.cpp
  refusal.cpp
  syntax.cpp
  text_formula.cpp
  write_integer.cpp)
