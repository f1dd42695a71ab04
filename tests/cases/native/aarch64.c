// Its output must not depend on which back end compiles it.
#include <arm_acle.h>
#include <arm_neon.h>
#include <fenv.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define SHOW(value) do { __typeof__(value) shown = (value); show(#value, &shown, sizeof shown); } while (0)

APART static void show(const char *name, const void *bytes, unsigned count) {
  printf("%s:", name);
  for (unsigned i = 0; i < count; i++) printf(" %x", ((const unsigned char *)bytes)[i]);
  puts("");
}

unsigned char data[64] __attribute__((aligned(16)));

APART void lanes(uint8x16_t a, uint8x16_t b, int16x8_t w, float32x4_t f) {
  uint8x8_t half = vget_low_u8(a);
  SHOW(vqaddq_u8(a, b)); SHOW(vabdq_u8(a, b)); SHOW(vhadd_u8(half, vget_high_u8(b))); SHOW(vpaddq_u8(a, b));
  SHOW(vpaddlq_u8(a)); SHOW(vmull_u8(half, half)); SHOW(vpmax_u8(half, vget_high_u8(a))); SHOW(vqmovun_s16(w));
  SHOW(vqrshrn_n_s16(w, 3)); SHOW(vqdmulhq_s16(w, w)); SHOW(vsliq_n_u8(a, b, 3)); SHOW(vsriq_n_u8(a, b, 8));
  SHOW(vshlq_s16(w, vshrq_n_s16(w, 13))); SHOW(vaddvq_u8(a)); SHOW(vaddlvq_s16(w)); SHOW(vmaxvq_s16(w));
  SHOW(vminv_u8(half)); SHOW(vqtbl1q_u8(a, vshrq_n_u8(b, 3))); SHOW(vtbl1_u8(half, vshr_n_u8(half, 4)));
  uint8x16x3_t three = vld3q_u8(data);
  SHOW(three); SHOW(vqtbl3q_u8(three, vshrq_n_u8(b, 2))); SHOW(vqtbx3q_u8(a, three, vshrq_n_u8(b, 2)));
  SHOW(vld2_u16((uint16_t *)data)); SHOW(vld1q_u32_x4((uint32_t *)data));
  vst3q_u8(data + 1, three);
  vst4_u8(data + 32, ((uint8x8x4_t){{half, vget_high_u8(a), vget_low_u8(b), half}}));
  SHOW(vpaddl_u32((uint32x2_t)half)); SHOW(vqadd_s64((int64x1_t)half, (int64x1_t)half)); SHOW(vsqaddq_u8(a, (int8x16_t)b));
  SHOW(vrecpeq_f32(f)); SHOW(vaddvq_f32(f)); SHOW(vmaxvq_f32(f)); SHOW(vcvtnq_s32_f32(f)); SHOW(vfmaq_f32(f, f, f));
  SHOW(vdotq_u32((uint32x4_t)w, a, b)); SHOW(vaesmcq_u8(vaeseq_u8(a, b))); SHOW(__crc32cd(7, vgetq_lane_u64((uint64x2_t)a, 1)));
  show("data", data, sizeof data);
}

static _Thread_local int own = 5;
static _Atomic unsigned char bytes;
static _Atomic long total, flags;
static _Atomic unsigned __int128 wide;

static void *work(void *place) {
  for (int i = 0; i < 2000; i++) {
    own += i, bytes += 3, total -= 2, wide += ((unsigned __int128)1 << 64) + 1;
    flags |= 1L << (long)place, flags &= ~4L, flags ^= 64;
  }
  unsigned char guess = bytes;
  while (!atomic_compare_exchange_weak(&bytes, &guess, guess + 1)) {}
  atomic_thread_fence(memory_order_acq_rel);
  return (void *)(long)own;
}

struct pair { double x, y; };

APART static double sum(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  va_copy(copy, list);
  double result = va_arg(copy, int);
  while (count--) result += va_arg(list, int) * va_arg(list, struct pair).y + va_arg(list, long double);
  return result;
}

APART static int large(int index) {
  volatile char far[70000], rounded[40] __attribute__((aligned(64)));
  volatile long sized[index + 1];
  far[index] = 1, far[69999] = 2, rounded[3] = 4, sized[index] = 8;
  return far[index] + far[69999] + rounded[3] + sized[index] + ((long)rounded & 63);
}

APART static void by_hand(long x, double d) {
  long shifted, kept = 0;
  int is_lower;
  __asm__("add %0, %1, %2, lsl %3" : "=r"(shifted) : "r"(x), "r"(x), "I"(3));
  __asm__("fadd %d0, %d0, %d0" : "+w"(d));
  __asm__("cmp %w1, %w2" : "=@cclo"(is_lower) : "r"((int)x), "rZ"(0));
  __asm__("str %1, %0; mov x19, xzr; movi v8.2d, #0; mov x30, xzr" : "=Q"(kept) : "r"(x) : "x19", "v8", "lr");
  printf("%ld %g %d %ld\n", shifted, d, is_lower, kept);
  __asm__ goto("cbnz %0, %l1" : : "r"(x) : : taken);
  puts("not taken");
taken:
  puts("taken");
}

int main(int count, char **words) {
  for (int i = 0; i < 64; i++) data[i] = (i + count) * 0x9E3779B9u >> 24;
  lanes(vld1q_u8(data), vld1q_u8(data + 16), vld1q_s16((short *)data + 16), (float32x4_t){count + .5f, -2.5f, 3, 1e3f});
  pthread_t threads[2];
  void *result;
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, (void *)i);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], &result);
  printf("%ld %d %d %ld %ld %ld\n", (long)result, own, bytes, total, atomic_exchange(&flags, 0), (long)(wide >> 64));
  struct pair p = {1, 2};
  printf("%g %d\n", sum(4, 1, p, 1.5L, 2, p, 2.5L, 3, p, 3.5L, 4, p, 4.5L), large(count));
  volatile _Float16 small = count / 3.0;
  fesetround(FE_UPWARD);
  printf("%a %d\n", (double)(small * small), __builtin_flt_rounds());
  by_hand(count + 4, 1.5);
}
