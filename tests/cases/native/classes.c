// Each `relay_` function, in classes.ll, takes its arguments apart and passes them on to the function here.
#include <complex.h>
#include <stdint.h>
#include <stdio.h>

typedef float floats __attribute__((vector_size(16)));
typedef struct { _Alignas(64) long values[3]; } aligned;

long double relay_x87(int, long double, double, long double);
long double _Complex relay_complex(long double, long double);
__float128 relay_quad(__float128, double, __float128);
floats relay_vectors(floats, floats, floats, floats, floats, floats, floats, floats, double, floats);
__int128 relay_wide(long, long, long, long, long, __int128, long);
long relay_aligned(int, aligned);

long double x87(int a, long double b, double c, long double d) { return a + b / c - d; }
long double _Complex make_complex(long double a, long double b) { return CMPLXL(a, b); }
__float128 quad(__float128 a, double b, __float128 c) { return a * b - c; }
floats vectors(floats a, floats b, floats c, floats d, floats e, floats f, floats g, floats h, double i, floats j) {
    return a + b + c + d + e + f + g + h + (float)i * j;
}
__int128 wide(long a, long b, long c, long d, long e, __int128 f, long g) { return f + a + b + c + d + e + g; }
long take_aligned(int a, aligned b) {
    volatile uintptr_t address = (uintptr_t)&b;
    printf("aligned %d ", (int)(address % 64));
    return a + b.values[2];
}

int main(void) {
    long double _Complex z = relay_complex(1.5, 3);
    printf("x87 %.2Lf %.1Lf %.1Lf\n", relay_x87(1, 3, 4, 1.5), creall(z), cimagl(z));
    printf("quad %.1f\n", (double)relay_quad(2, 4, 1.5));
    floats v = {1, 0, 0, 0}, w = {1, 2, 3, 4};
    floats sum = relay_vectors(v, v, v, v, v, v, v, v, 12, w);
    printf("vector %.1f %.1f\n", sum[0] + 25, sum[3]);
    __int128 n = relay_wide(1, 2, 3, 4, 5, (__int128)3 << 64 | 6, 7);
    printf("wide %d %d\n", (int)(n >> 64), (int)n);
    printf("%ld\n", relay_aligned(1, (aligned){{3, 4, 5}}));
}
