// Throws through cleanups to handlers for a base, for the type itself, and for anything.
extern "C" int printf(const char *, ...);

struct Noisy {
  const char *name;
  ~Noisy() { printf("~%s\n", name); }
};
struct First { int first = 1; virtual ~First() {} };
struct Second { int second = 2; };
struct Shared { int shared = 3; };
struct Both : First, Second, virtual Shared { Noisy noisy{"both"}; };
struct Last : Both {};

Noisy global{"global"};

[[gnu::noinline]] static void raise(int which) {
  static Noisy once{(printf("once\n"), "once")};
  Noisy local{"local"};
  if (which == 0) throw Last();
  if (which == 1) throw 7;
  if (which == 2) throw "text";
  throw 0.5;
}

extern "C" void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
extern "C" int strcmp(const char *, const char *);

static void sort() {
  char words[][4] = {"one", "two", "six"};
  qsort(words, 3, 4, (int (*)(const void *, const void *))strcmp);
  try {
    qsort(words, 3, 4, [](const void *left, const void *) -> int { throw (const char *)left; });
  } catch (const char *) {
    printf("%s %s %s\n", words[0], words[1], words[2]);
  }
}

int main() {
  sort();
  for (int which = 0; which < 4; which++) try {
    try {
      raise(which);
    } catch (Second &second) {
      printf("second %d\n", second.second);
      throw;
    } catch (int number) {
      printf("number %d\n", number);
    }
  } catch (Shared &shared) {
    printf("shared %d\n", shared.shared);
  } catch (const char *text) {
    printf("%s\n", text);
  } catch (...) {
    printf("other\n");
  }
  delete[] new int[3]();
}
