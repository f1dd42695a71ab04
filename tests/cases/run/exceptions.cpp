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

int main() {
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
