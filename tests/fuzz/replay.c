// Runs a fuzz target on each file that is named, without libFuzzer.
#include "fuzz.h"
#include "io/file.h"

int main(int count, char **paths) {
  REQUIRE(count > 1);
  for (int i = 1; i < count; i++) {
    Text input = {0};
    Error error;
    REQUIRE(file_read(paths[i], SIZE_MAX, &(Control){0}, &input, &error));
    LLVMFuzzerTestOneInput((const uint8_t *)text_string(&input), input.length);
    text_free(&input);
  }
  printf("%s: replayed %d inputs\n", paths[0], count - 1);
  return 0;
}
