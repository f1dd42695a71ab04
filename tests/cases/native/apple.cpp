// What a Mach-O file names. It needs no header.
extern "C" int printf(const char *, ...);
extern "C" __attribute__((weak_import)) int perhaps();
extern thread_local int elsewhere;
struct Noisy { Noisy(); ~Noisy(); int count; };

thread_local Noisy noisy;
static thread_local int started = 4;
__attribute__((visibility("hidden"))) int hidden = 3;
__attribute__((used, section("__DATA,__mine"))) static int placed = 1;
int blank[100];
int *const pointer = &hidden;
Noisy global;

inline int counted() { static int calls; return calls++; }

int choose(int which, ...) {
  try {
    Noisy local;
    printf("%d %f\n", which + started++ + elsewhere + noisy.count, 1.1);
    if (perhaps) perhaps();
  } catch (int thrown) {
    return thrown + blank[which] + *pointer;
  }
  char buffer[64];
  switch (which) {
    case 0: printf(buffer);
    case 1: printf("%d", counted());
    case 2: printf("%x", counted());
    case 3: printf("%o", counted());
    case 4: printf("%u", counted());
  }
  return 0;
}
