// The other side of calls.ll, for the system's C compiler.
#include <stdarg.h>
#include <stdio.h>

struct big { long fields[12]; };

double sum(int count, ...);
void forward(const char *format, ...);
struct big reversed(struct big value);

void many(char a, long b, long c, long d, long e, long f, long g, long h, double i, double j, double k, double l,
          double m, double n, double o, double p, double q, float r, __int128 wide) {
  printf("many %ld %.1f %d\n", a + b + c + d + e + f + g + h, i + j + k + l + m + n + o + p + q + r, (int)(wide >> 100));
}

void call_back(void) {
  struct big value = {{30, [11] = 1}};
  value = reversed(value);
  printf("big %ld %ld\n", value.fields[0], value.fields[11]);
  printf("sum %.1f\n", sum(10, 1, 0.5, 2, 1.0, 3, 2.0, 4, 4.0, 5, 8.0, 6, 16.0, 7, 32.0, 8, 64.0, 9, 128.0, 4439, 256.0));
  forward("list %d %.1f\n", 8, 9.5);
}
