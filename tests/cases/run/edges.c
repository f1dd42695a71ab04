// The C library's failures, and what POSIX adds to it.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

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

  char *line, room[16];
  printf("%d\n", asprintf(&line, "%d,,%s", 7, "z"));
  for (char *left = line, *field; (field = strsep(&left, ","));) {
    snprintf(room, sizeof room, "[%s]", field);
    fprintf(stdout, "%s", strcat(room, "."));
  }
  free(line);

  div_t small = div(-7, 2);
  lldiv_t large = lldiv(1ll << 40, -3);
  printf("%d %d %lld %lld\n", small.quot, small.rem, large.quot, large.rem);

  struct timeval now;
  gettimeofday(&now, NULL);
  signal(SIGUSR1, SIG_IGN);
  printf("%d %d %d", now.tv_usec < 1000000, fileno(stderr), isatty(fileno(stdout)));
  printf(" %d %d\n", signal(SIGUSR1, SIG_DFL) == SIG_IGN, signal(SIGKILL, SIG_IGN) == SIG_ERR);
}
