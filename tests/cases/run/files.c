// Streams whose file is shared, renamed or removed while they are open.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  FILE *one = fopen("log", "a"), *two = fopen("log", "a");
  fputs("one\n", one), fclose(one);
  fputs("two\n", two), fclose(two);
  one = fopen("log", "a");
  printf("%ld\n", ftell(one));

  one = fopen("both", "w");
  fputs("abbde", one), fflush(one);
  two = fopen("both", "r+");
  fseek(one, 1, SEEK_SET), fputc('X', one), fclose(one);
  fputc('a', two), fseek(two, 4, SEEK_SET), fputc('Y', two), fclose(two);

  one = fopen("draft", "w"), two = fopen("final", "w");
  fputs("draft", one), fputs("replaced", two);
  rename("./draft", "final"), fclose(one), fclose(two);

  one = fopen("gone", "w+");
  remove("gone"), fputs("secret", one), fclose(one);

  char *line = NULL;
  size_t room;
  one = fopen("log", "r");
  for (long len; (len = getline(&line, &room, one)) > 0;) printf("%ld %s", len, line);
  free(line);
}
