// Its output must not depend on which back end compiles it.
#include <atomic>
#include <cfenv>
#include <cmath>
#include <complex>
#include <cstdarg>
#include <cstdio>
#include <immintrin.h>
#include <stdexcept>

typedef float eight __attribute__((vector_size(32)));
typedef short four __attribute__((vector_size(8)));
typedef float three __attribute__((ext_vector_type(3)));

volatile int seed = 3;
thread_local long calls = 5;

struct First { virtual ~First() {} long padding = 1; };
struct Second { virtual double sum(int count, ...) = 0; };
struct Both : First, Second {
    double sum(int count, ...) override {
        va_list list;
        va_start(list, count);
        long double total = padding;
        while (count--) total += va_arg(list, double) * va_arg(list, long double) + va_arg(list, int);
        va_end(list);
        return total;
    }
};

struct Counted { ~Counted() { calls++; } };

[[gnu::noinline]] long double risky(long double value) {
    Counted counted;
    if (value > 4) throw std::range_error("too large");
    return std::sqrt(value);
}

[[gnu::noinline]] eight scale(eight a, three b, four c) { return a * b.y + (float)c[2]; }

template <class T> [[gnu::noinline]] double loops() {
    T a[67], b[67], total = 0;
    for (int i = 0; i < 67; i++) a[i] = T(i * seed % 23), b[i] = T(i % 5 + 1);
    for (int i = 0; i < 67; i++) a[i] = a[i] > b[66 - i] ? a[i] - b[i] : T(a[i] * b[i] / 3);
    for (int i = 0; i < 33; i++) total += a[2 * i] + b[2 * i + 1];
    return double(total);
}

[[gnu::target("avx2")]] int wide_vectors() {
    __m256i words = _mm256_set_epi32(1, 2, seed, 4, 5, 6, 7, seed * 70000);
    __m256i sums = _mm256_madd_epi16(_mm256_packs_epi32(words, words), _mm256_shuffle_epi8(words, words));
    return _mm256_extract_epi32(sums, 0) ^ _mm256_extract_epi32(sums, 5);
}

int main() {
    if (__builtin_cpu_supports("avx2")) printf("%d\n", wide_vectors());
    for (int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
        std::fesetround(mode);
        printf("%d %x\n", __builtin_flt_rounds(), _mm_getcsr() >> 13);
    }
    Both both;
    Second *volatile second = &both;
    printf("%g\n", second->sum(2, 1.5, 2.0L, 3, 0.25, 8.0L, 4));
    for (int i = 2; i < 7; i += seed) {
        try { printf("%.18Lg\n", risky(i)); } catch (const std::exception &error) { printf("%s %ld\n", error.what(), calls); }
    }
    eight scaled = scale(eight{1, 2, 3, 4, 5, 6, 7, 8}, three{1, float(seed), 2}, four{1, 2, short(seed), 4});
    printf("%g %g\n", scaled[0], scaled[7]);
    printf("%g %g %g %g\n", loops<unsigned char>(), loops<short>(), loops<unsigned>(), loops<long>());
    printf("%g %g %g %g\n", loops<float>(), loops<double>(), loops<long double>(), loops<__int128>());
    printf("%g %g %g\n", loops<_Float16>(), loops<__float128>(), loops<_BitInt(300)>());
    std::complex<long double> z = std::exp(std::complex<long double>(seed, 1)) / std::complex<long double>(2, seed);
    int exponent;
    double whole, fraction = __builtin_modf(seed / 2.0, &whole);
    printf("%.15Lg %.15Lg %g %g %g", z.real(), z.imag(), __builtin_frexp(seed * 9.0, &exponent), whole, fraction);
    printf(" %d %ld %g\n", exponent, std::lround(seed / 2.0), std::fmax(NAN, seed));
    __m128i bytes = _mm_packus_epi16(_mm_set1_epi16(seed * 100), _mm_srai_epi16(_mm_set1_epi16(seed * 40), seed));
    printf("%d %d\n", _mm_movemask_epi8(bytes), _mm_extract_epi16(_mm_sad_epu8(bytes, _mm_setzero_si128()), 4));
    std::atomic<double> shared = 1;
    shared += seed;
    unsigned long product, high;
    asm("mulq %3" : "=a"(product), "=d"(high) : "0"(~0ul), "rm"((unsigned long)seed) : "cc");
    printf("%g %lx %lx\n", shared.load(), product, high);
}
