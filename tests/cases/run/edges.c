// The C library's failures, and what POSIX adds to it.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  setbuf(stdout, NULL);
  const char *missing = strerror(ENOENT), *denied = strerror(EACCES);
  printf("%s, %s\n", missing, denied);

  const char *numbers[] = {"1e-999", "0e5", "0x0p-9", "1e99", "inf", "none"};
  for (int i = 0; i < 6; i++) {
    errno = 0;
    float value = strtof(numbers[i], NULL);
    printf("%g %d\n", value, errno);
  }

  void *volatile huge = malloc(1ull << 50);
  void *block;
  printf("%d %d", !huge, posix_memalign(&block, 3, 8));
  printf(" %d", posix_memalign(&block, 256, 8));
  printf(" %d\n", (int)((size_t)block % 256));
  free(block);

  char text[] = ",a,,bc", *rest;
  for (char *word = strtok_r(text, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) puts(word);
}
