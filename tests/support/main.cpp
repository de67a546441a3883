#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
  doctest::Context context(argc, argv);
  if (std::getenv("CONECL_TEST_DATA") == nullptr) {
    if (argc == 2 && std::string_view(argv[1]).ends_with("_data_test.cpp")) {
      std::cout << "skipped: CONECL_TEST_DATA does not name the test data folder\n";
      return 77;  // CTest's mark for a skipped test.
    }
    context.addFilter("source-file-exclude", "*_data_test.cpp");
  }
  return context.run();
}
