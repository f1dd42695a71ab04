// Prints what the C library gives, so that the model can be held to the real one.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void formats(void) {
  printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|%hhd|%lld]\n", 42, 42, -42, 42, 42, 7, 0, 300, -1LL << 40);
  printf("[%x|%#X|%#o|%#.0o|%8.3x|%-#8x|%zu|%*d|%-*.*s|%c|%%|%p]\n", 255, 255, 8, 0, 10, 10, sizeof(int), -4, 1, 6, 2,
         "abc", 'q', (void *)0);
  double all[] = {0, -0.0, 0.5, 1.5, 1e-5, 123456.789, 1e6, 999999.5, 1e100, 5e-324, INFINITY};
  for (int i = 0; i < 11; i++)
    printf("%f %.0f %e %#.0E %g %#g %.14g %012.3f %a %.1A\n", all[i], all[i], all[i], all[i], all[i], all[i] / 7, all[i],
           all[i], all[i], all[i]);
  char small[4];
  int wanted = snprintf(small, sizeof small, "%s %Lf", "truncated", 2.5L);
  printf("%d %s\n", wanted, small);
}

static void parsing(void) {
  const char *texts[] = {" -0x1Fg", "0755", "99999999999999999999", "+", "1e", "0x1.8p1x", ".5e+2", "-inf", "0x"};
  for (int i = 0; i < 9; i++) {
    char *end, *real_end;
    errno = 0;
    long whole = strtol(texts[i], &end, 0);
    int error = errno;
    double real = strtod(texts[i], &real_end);
    printf("%ld %d [%s] %lu %g [%s]\n", whole, error, end, strtoul(texts[i], 0, 10), real, real_end);
  }
  int a = 0, read = 0;
  float b = 0;
  char word[8] = "", set[8] = "";
  int stored = sscanf("12, 3.5 skip longword9 ab-c!", "%d,%f %*s %7s%*s %[a-c-]%n", &a, &b, word, set, &read);
  printf("%d %d %g %s %s %d %d %d\n", stored, a, b, word, set, read, sscanf("", "%d", &a), sscanf("x", "%d", &a));
}

static void strings(void) {
  char text[32] = "one,,two three", copy[8];
  for (char *word = strtok(text, ", "); word; word = strtok(0, ", ")) printf("%s %zu;", word, strlen(word));
  strncat(strcat(strncpy(copy, "ab", sizeof copy), "ca"), "bxyz", 1);
  printf("%s %s %s %s %zu %d %d\n", copy, strrchr(copy, 'a'), strstr(copy, "ca"), strpbrk(copy, "xc"), strspn(copy, "ab"),
         strncmp(copy, "abd", 3) < 0, memchr(copy, 'z', 5) == 0);
  for (int c = -1; c < 130; c += 13) printf("%d%d%d%d:%d ", !!isalpha(c), !!isspace(c), !!ispunct(c), !!isxdigit(c), toupper(c));
  FILE *file = tmpfile();
  fputs("first\nsecond", file);
  fseek(file, 1, SEEK_SET);
  ungetc(fgetc(file) - 1, file);
  while (fgets(text, 5, file)) printf("<%s>%ld", text, ftell(file));
  printf("%d\n", feof(file) != 0);
  fclose(file);
}

struct wide { long a, b, c; };

static double sum(int count, ...) {
  va_list list, again;
  va_start(list, count);
  va_copy(again, list);
  double total = 0;
  while (count--) total += va_arg(list, int), total *= va_arg(list, double);
  total += va_arg(list, struct wide).c + (double)va_arg(list, long double);
  vprintf("%d %g\n", again);
  va_end(list);
  va_end(again);
  return total;
}

static jmp_buf back;
static void dive(int depth) {
  char room[depth + 1];
  memset(room, depth, sizeof room);
  if (room[0] == 5) longjmp(back, 0);
  dive(depth + 1);
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void goodbye(void) { puts("goodbye"); }

struct __attribute__((packed)) bits { unsigned a : 3; signed b : 31; unsigned long c : 40; };
typedef int lanes __attribute__((vector_size(16)));

int main(int count, char **words) {
  formats(), parsing(), strings(), atexit(goodbye);
  printf("%g\n", sum(2, 1, 2.0, 3, 4.0, (struct wide){7, 8, 9}, 0.5L));
  if (setjmp(back) == 0) dive(0);
  int *numbers = realloc(calloc(2, sizeof(int)), 9 * sizeof(int)), key = 3, exponent;
  for (int i = 2; i < 9; i++) numbers[i] = i * 5 % 7;
  qsort(numbers, 9, sizeof(int), by_value);
  printf("%d %td\n", numbers[8], (int *)bsearch(&key, numbers, 9, sizeof(int), by_value) - numbers);
  free(numbers);
  volatile double x = 10;
  double fraction = frexp(x, &exponent);
  printf("%.12g %.12g %g %d %g %g %ld\n", sqrt(x), pow(x, 0.3), fraction, exponent, fmod(x, 3), floor(-x / 3), lround(x / 4));
  volatile struct bits bits;
  bits.b = -count;
  volatile unsigned __int128 big = (unsigned __int128)1 << 100;
  volatile lanes four = (lanes){1, 2, 3, 4} * count;
  static void *targets[] = {&&even, &&odd};
  printf("%d %llu %d %d\n", bits.b, (unsigned long long)(big / 1000003 >> 20), (four << 2)[3], words[count] == 0);
  printf("%d ", __atomic_fetch_nand(&key, 6, __ATOMIC_SEQ_CST));
  printf("%d %d\n", __sync_bool_compare_and_swap(&key, ~2, 9), (int)((long double)x / 3 * 3));
  goto *targets[count % 2];
even:
  return 1;
odd:
  exit(key);
}
