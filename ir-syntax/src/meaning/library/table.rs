//! Every library function but those of `<math.h>`.

use super::behaviour::Contents::{Copied, Uninitialized, Zeros};
use super::behaviour::Returns::{Never, Twice};
use super::behaviour::*;
use super::math::{MathFunction, Precision};
use super::parameter::Allocator::{Malloc, New, NewArray};
use super::parameter::Capture::{InResult, Returned, Yes};
use super::parameter::Extent::{AtMost, Exactly, Product, Unknown};
use super::parameter::Role::Freed;
use super::parameter::*;
use super::row::{Row, row};

/// Further names after `|` are those that headers or other targets put in place of the first.
macro_rules! library_functions {
    ($($variant:ident $name:literal $(| $alias:literal)* ($($parameters:tt)*) -> $result:expr, $behaviour:expr, $text:literal;)*) => {
        /// A function of the C library, or of the C++ library's allocator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum LibraryFunction {
            $($variant,)*
            Math(MathFunction, Precision),
        }

        impl LibraryFunction {
            /// Every one, in an order that keeps relatives together.
            pub fn all() -> impl Iterator<Item = Self> {
                let forms = |&function| Precision::ALL.map(|precision| Self::Math(function, precision));
                [$(Self::$variant,)*].into_iter().chain(MathFunction::ALL.iter().flat_map(forms))
            }

            /// The one that a symbol names, without its `@`.
            pub fn from_name(name: &[u8]) -> Option<Self> {
                match str::from_utf8(name).ok()? {
                    $($name $(| $alias)* => Some(Self::$variant),)*
                    name => MathFunction::from_name(name).map(|(function, precision)| Self::Math(function, precision)),
                }
            }

            pub(super) fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant => row!($name, ($($parameters)*) -> $result, $behaviour, $text),)*
                    Self::Math(function, precision) => function.row(precision),
                }
            }
        }
    };
}

library_functions! {
    Printf "printf" (format: PRINT; ...) -> INT, MAY_WAIT,
        "Writes formatted text to standard output. Returns the number of bytes, or a negative one on failure.";
    Fprintf "fprintf" (stream: HANDLE, format: PRINT; ...) -> INT, MAY_WAIT, "Writes formatted text to a stream.";
    Sprintf "sprintf" (buffer: writes(Unknown), format: PRINT; ...) -> INT, SHARED_STATE,
        "Writes formatted text and a `\\00` to a buffer, without checking its size.";
    Snprintf "snprintf" (buffer: writes(AtMost(1)), size: SIZE, format: PRINT; ...) -> INT, SHARED_STATE,
        "Writes at most `size` bytes of formatted text. Returns the length that the whole would have.";
    Vprintf "vprintf" (format: TEXT, arguments: HANDLE) -> INT, MAY_WAIT, "As `printf`, with a `va_list`.";
    Vfprintf "vfprintf" (stream: HANDLE, format: TEXT, arguments: HANDLE) -> INT, MAY_WAIT,
        "As `fprintf`, with a `va_list`.";
    Vsprintf "vsprintf" (buffer: writes(Unknown), format: TEXT, arguments: HANDLE) -> INT, SHARED_STATE,
        "As `sprintf`, with a `va_list`.";
    Vsnprintf "vsnprintf" (buffer: writes(AtMost(1)), size: SIZE, format: TEXT, arguments: HANDLE) -> INT, SHARED_STATE,
        "As `snprintf`, with a `va_list`.";
    Scanf "scanf" | "__isoc99_scanf" | "__isoc23_scanf" (format: SCAN; ...) -> INT, MAY_WAIT,
        "Reads formatted text from standard input through pointers. Returns how many fields it filled.";
    Fscanf "fscanf" | "__isoc99_fscanf" | "__isoc23_fscanf" (stream: HANDLE, format: SCAN; ...) -> INT, MAY_WAIT,
        "Reads formatted text from a stream through pointers.";
    Sscanf "sscanf" | "__isoc99_sscanf" | "__isoc23_sscanf" (text: TEXT, format: SCAN; ...) -> INT, SHARED_STATE,
        "Reads formatted text from a string through pointers.";
    Puts "puts" (text: TEXT) -> INT, MAY_WAIT, "Writes a string and a newline to standard output.";
    Fputs "fputs" (text: TEXT, stream: HANDLE) -> INT, MAY_WAIT, "Writes a string to a stream, with no newline.";
    Putchar "putchar" (byte: INT) -> INT, MAY_WAIT, "Writes one byte to standard output.";
    Fputc "fputc" (byte: INT, stream: HANDLE) -> INT, MAY_WAIT, "Writes one byte to a stream.";
    Putc "putc" (byte: INT, stream: HANDLE) -> INT, MAY_WAIT, "Writes one byte to a stream, as `fputc` does.";
    Getchar "getchar" () -> INT, MAY_WAIT, "The next byte of standard input, or -1 at its end.";
    Fgetc "fgetc" (stream: HANDLE) -> INT, MAY_WAIT, "The next byte of a stream, or -1 at its end.";
    Getc "getc" (stream: HANDLE) -> INT, MAY_WAIT, "The next byte of a stream, as from `fgetc`.";
    Ungetc "ungetc" (byte: INT, stream: HANDLE) -> INT, MAY_WAIT, "Puts a byte back, to be read next.";
    Fgets "fgets" (buffer: writes(AtMost(1)).captured(InResult), size: INT, stream: HANDLE) -> POINTER, MAY_WAIT,
        "Reads a line of at most `size - 1` bytes. Returns null at the end.";
    Fopen "fopen" | "fopen64" (path: TEXT, mode: TEXT) -> POINTER, MAY_WAIT,
        "Opens a file as a stream. Returns null on failure.";
    Freopen "freopen" | "freopen64" (path: reads(Unknown), mode: TEXT, stream: HANDLE.captured(Yes)) -> POINTER, MAY_WAIT,
        "Closes a stream's file, and opens another in its place.";
    Tmpfile "tmpfile" | "tmpfile64" () -> POINTER, MAY_WAIT, "Opens a new file that goes when it is closed.";
    Fclose "fclose" (stream: HANDLE) -> INT, MAY_WAIT, "Writes out what is buffered, and closes the stream.";
    Fflush "fflush" (stream: HANDLE) -> INT, MAY_WAIT, "Writes out what is buffered.";
    Setvbuf "setvbuf" (stream: HANDLE, buffer: updates(AtMost(3)).captured(Yes), mode: INT, size: SIZE) -> INT, MAY_WAIT,
        "Chooses how a stream is buffered, and perhaps where.";
    Fread "fread" (buffer: writes(Unknown), size: SIZE, count: SIZE, stream: HANDLE) -> SIZE, MAY_WAIT,
        "Reads up to `count` items. Returns how many it read.";
    Fwrite "fwrite" (buffer: reads(Product(1, 2)), size: SIZE, count: SIZE, stream: HANDLE) -> SIZE, MAY_WAIT,
        "Writes `count` items. Returns how many it wrote.";
    Fseek "fseek" (stream: HANDLE, offset: LONG, origin: INT) -> INT, MAY_WAIT,
        "Moves to an offset from the start (0), the current place (1) or the end (2).";
    Ftell "ftell" (stream: HANDLE) -> LONG, MAY_WAIT, "The offset that a stream is at, or -1.";
    Rewind "rewind" (stream: HANDLE) -> VOID, MAY_WAIT, "Moves to the start, and forgets any error.";
    Feof "feof" (stream: HANDLE) -> INT, MAY_WAIT, "Whether a read has met the end of the stream.";
    Ferror "ferror" (stream: HANDLE) -> INT, MAY_WAIT, "Whether a read or a write has failed.";
    Clearerr "clearerr" (stream: HANDLE) -> VOID, MAY_WAIT, "Forgets that a stream has failed or ended.";
    Perror "perror" (prefix: reads(Unknown)) -> VOID, MAY_WAIT, "Writes what `errno` means to standard error.";
    Remove "remove" (path: TEXT) -> INT, MAY_WAIT, "Deletes a file. Returns 0 if it did.";
    Rename "rename" (old: TEXT, new: TEXT) -> INT, MAY_WAIT, "Gives a file another name. Returns 0 if it did.";
    Read "read" (descriptor: INT, buffer: writes(AtMost(2)), size: SIZE) -> SIZE, MAY_THROW,
        "Reads up to `size` bytes. Returns how many, 0 at the end, or -1.";
    Write "write" (descriptor: INT, buffer: reads(AtMost(2)), size: SIZE) -> SIZE, MAY_THROW,
        "Writes up to `size` bytes. Returns how many, or -1.";

    Malloc "malloc" (size: SIZE) -> POINTER, HIDDEN_STATE.allocating(Malloc, Exactly(0), Uninitialized),
        "Allocates memory that holds nothing yet. Returns null on failure.";
    Calloc "calloc" (count: SIZE, size: SIZE) -> POINTER, HIDDEN_STATE.allocating(Malloc, Product(0, 1), Zeros),
        "Allocates zeroed memory for `count` items. Returns null on failure.";
    Realloc "realloc" (pointer: pointer(Freed(Malloc)), size: SIZE) -> POINTER,
        HIDDEN_STATE.allocating(Malloc, Exactly(1), Copied),
        "Resizes an allocation, and may move it. On failure it returns null, and the old one stays.";
    AlignedAlloc "aligned_alloc" (alignment: SIZE, size: SIZE) -> POINTER,
        HIDDEN_STATE.allocating(Malloc, Exactly(1), Uninitialized), "As `malloc`, at a multiple of the alignment.";
    Free "free" (pointer: pointer(Freed(Malloc))) -> VOID, HIDDEN_STATE, "Gives an allocation back. Null is allowed.";
    Atoi "atoi" (text: TEXT) -> INT, READS_SETTINGS, "The decimal number that the string starts with, or 0.";
    Atol "atol" (text: TEXT) -> LONG, READS_SETTINGS, "As `atoi`, giving a `long`.";
    Atoll "atoll" (text: TEXT) -> LONG_LONG, READS_SETTINGS, "As `atoi`, giving a `long long`.";
    Atof "atof" (text: TEXT) -> DOUBLE, READS_SETTINGS, "The `double` that the string starts with, or 0.";
    Strtol "strtol" | "__isoc23_strtol" (text: NUMERAL, end: OPTIONAL, base: INT) -> LONG, PARSES,
        "Reads an integer, and stores where it stopped if `end` is not null.";
    Strtoul "strtoul" | "__isoc23_strtoul" (text: NUMERAL, end: OPTIONAL, base: INT) -> LONG, PARSES,
        "As `strtol`, giving an `unsigned long`.";
    Strtoll "strtoll" | "__isoc23_strtoll" (text: NUMERAL, end: OPTIONAL, base: INT) -> LONG_LONG, PARSES,
        "As `strtol`, giving a `long long`.";
    Strtoull "strtoull" | "__isoc23_strtoull" (text: NUMERAL, end: OPTIONAL, base: INT) -> LONG_LONG, PARSES,
        "As `strtol`, giving an `unsigned long long`.";
    Strtod "strtod" (text: NUMERAL, end: OPTIONAL) -> DOUBLE, PARSES,
        "Reads a `double`, and stores where it stopped if `end` is not null.";
    Strtof "strtof" (text: NUMERAL, end: OPTIONAL) -> FLOAT, PARSES, "As `strtod`, giving a `float`.";
    Strtold "strtold" (text: NUMERAL, end: OPTIONAL) -> LONG_DOUBLE, PARSES, "As `strtod`, giving a `long double`.";
    Qsort "qsort" (base: updates(Product(1, 2)).captured(Yes), count: SIZE, size: SIZE, compare: CALLBACK) -> VOID,
        MAY_THROW, "Sorts an array in place.";
    Bsearch "bsearch" (
        key: reads(Unknown).captured(Yes), base: reads(Unknown).captured(Yes), count: SIZE, size: SIZE, compare: CALLBACK
    ) -> POINTER, MAY_THROW, "Finds an item in a sorted array. Returns null if none is equal.";
    Abs "abs" (value: INT) -> INT, PURE, "The magnitude of an `int`.";
    Labs "labs" (value: LONG) -> LONG, PURE, "The magnitude of a `long`.";
    Llabs "llabs" (value: LONG_LONG) -> LONG_LONG, PURE, "The magnitude of a `long long`.";
    Rand "rand" () -> INT, SHARED_STATE, "The next pseudo-random number, from 0 up.";
    Srand "srand" (seed: INT) -> VOID, SHARED_STATE, "Starts the numbers of `rand` again, from a seed.";
    Getenv "getenv" (name: TEXT) -> POINTER, READS_SETTINGS, "An environment variable's value, or null.";
    System "system" (command: TEXT) -> INT, MAY_THROW, "Runs a command of the shell, and returns its status.";
    Atexit "atexit" (handler: CALLBACK) -> INT, SHARED_STATE, "Has a function called when the program ends.";
    Exit "exit" (status: INT) -> VOID, ENDS, "Flushes streams, runs exit handlers and ends the program.";
    ExitAtOnce "_Exit" | "_exit" (status: INT) -> VOID, SHARED_STATE.returning(Never),
        "Ends the program, without flushing streams or running exit handlers.";
    Abort "abort" () -> VOID, ENDS, "Ends the program at once, with `SIGABRT`.";
    AssertFail "__assert_fail" (condition: TEXT, file: TEXT, line: INT, function: reads(Unknown)) -> VOID, ENDS,
        "Reports an `assert` that failed, and aborts.";
    ErrnoLocation "__errno_location" () -> POINTER, PURE, "The address of this thread's `errno`.";

    Memcpy "memcpy" (dest: writes(Exactly(2)).captured(Returned), src: reads(Exactly(2)), size: SIZE) -> POINTER, PURE,
        "Copies bytes between areas that do not overlap. Returns `dest`.";
    Memmove "memmove" (dest: writes(Exactly(2)).captured(Returned), src: reads(Exactly(2)), size: SIZE) -> POINTER, PURE,
        "Copies bytes between areas that may overlap. Returns `dest`.";
    Memset "memset" (dest: writes(Exactly(2)).captured(Returned), byte: INT, size: SIZE) -> POINTER, PURE,
        "Fills memory with one byte. Returns `dest`.";
    Memcmp "memcmp" (a: reads(Exactly(2)), b: reads(Exactly(2)), size: SIZE) -> INT, PURE,
        "Compares bytes. The result's sign is that of the first difference.";
    Bcmp "bcmp" (a: reads(Exactly(2)), b: reads(Exactly(2)), size: SIZE) -> INT, PURE,
        "Compares bytes. The result is 0 if they are equal.";
    Memchr "memchr" (start: reads(AtMost(2)).captured(InResult), byte: INT, size: SIZE) -> POINTER, PURE,
        "The first place that holds the byte, or null.";
    Strlen "strlen" (text: TEXT) -> SIZE, PURE, "The number of bytes before the first `\\00`.";
    Strnlen "strnlen" (text: reads(AtMost(1)), size: SIZE) -> SIZE, PURE, "As `strlen`, but at most `size`.";
    Strcmp "strcmp" (a: TEXT, b: TEXT) -> INT, PURE, "Compares two strings. The result is 0 if they are equal.";
    Strncmp "strncmp" (a: reads(AtMost(2)), b: reads(AtMost(2)), size: SIZE) -> INT, PURE,
        "Compares at most `size` bytes of two strings.";
    Strcasecmp "strcasecmp" (a: TEXT, b: TEXT) -> INT, READS_SETTINGS, "Compares two strings, whatever their case.";
    Strncasecmp "strncasecmp" (a: reads(AtMost(2)), b: reads(AtMost(2)), size: SIZE) -> INT, READS_SETTINGS,
        "Compares at most `size` bytes of two strings, whatever their case.";
    Strcoll "strcoll" (a: TEXT, b: TEXT) -> INT, PARSES, "Compares two strings in the locale's order.";
    Strcpy "strcpy" (dest: writes(Unknown).captured(Returned), src: TEXT) -> POINTER, PURE,
        "Copies a string with its `\\00`, without checking the room.";
    Stpcpy "stpcpy" (dest: writes(Unknown).captured(InResult), src: TEXT) -> POINTER, PURE,
        "As `strcpy`, but it returns the place of the copy's `\\00`.";
    Strncpy "strncpy" (dest: writes(Exactly(2)).captured(Returned), src: reads(AtMost(2)), size: SIZE) -> POINTER, PURE,
        "Writes exactly `size` bytes. If the string is that long, no `\\00` ends the copy.";
    Strcat "strcat" (dest: updates(Unknown).captured(Returned), src: TEXT) -> POINTER, PURE,
        "Appends a string, without checking the room.";
    Strncat "strncat" (dest: updates(Unknown).captured(Returned), src: reads(AtMost(2)), size: SIZE) -> POINTER, PURE,
        "Appends at most `size` bytes of a string, and then a `\\00`.";
    Strchr "strchr" (text: SEARCHED, byte: INT) -> POINTER, PURE,
        "The first place in the string that holds the byte, or null.";
    Strrchr "strrchr" (text: SEARCHED, byte: INT) -> POINTER, PURE,
        "The last place in the string that holds the byte, or null.";
    Strstr "strstr" (text: SEARCHED, needle: TEXT) -> POINTER, PURE,
        "The first place where `needle` stands in the string, or null.";
    Strpbrk "strpbrk" (text: SEARCHED, bytes: TEXT) -> POINTER, PURE,
        "The first place in the string that holds one of the bytes, or null.";
    Strspn "strspn" (text: TEXT, bytes: TEXT) -> SIZE, PURE, "How far the string holds only these bytes.";
    Strcspn "strcspn" (text: TEXT, bytes: TEXT) -> SIZE, PURE, "How far the string holds none of these bytes.";
    Strtok "strtok" (text: updates(Unknown).captured(Yes), separators: TEXT) -> POINTER, SHARED_STATE,
        "Cuts the next word out of a string. Given null, it goes on in the last one.";
    Strdup "strdup" (text: TEXT) -> POINTER, HIDDEN_STATE.allocating(Malloc, Unknown, Copied),
        "A copy of the string, to be given to `free`.";
    Strndup "strndup" (text: reads(AtMost(1)), size: SIZE) -> POINTER, HIDDEN_STATE.allocating(Malloc, Unknown, Copied),
        "A copy of at most `size` bytes of the string, with a `\\00`, to be given to `free`.";
    Strerror "strerror" (number: INT) -> POINTER, SHARED_STATE, "What a value of `errno` means, as a string.";

    Isalnum "isalnum" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a letter or a digit.";
    Isalpha "isalpha" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a letter.";
    Isblank "isblank" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a space or a tab.";
    Iscntrl "iscntrl" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a control character.";
    Isdigit "isdigit" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a decimal digit.";
    Isgraph "isgraph" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a character that can be seen.";
    Islower "islower" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a small letter.";
    Isprint "isprint" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a space, or a character that can be seen.";
    Ispunct "ispunct" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a visible character that is no letter or digit.";
    Isspace "isspace" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for white space, line ends included.";
    Isupper "isupper" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a capital letter.";
    Isxdigit "isxdigit" (byte: INT) -> INT, READS_SETTINGS, "Not 0 for a hexadecimal digit.";
    Tolower "tolower" (byte: INT) -> INT, READS_SETTINGS, "The small form of a letter. Anything else stays.";
    Toupper "toupper" (byte: INT) -> INT, READS_SETTINGS, "The capital form of a letter. Anything else stays.";
    ClassTable "__ctype_b_loc" () -> POINTER, PURE, "Where glibc keeps its pointer to the table behind `isalpha`.";
    LowerTable "__ctype_tolower_loc" () -> POINTER, PURE, "Where glibc keeps its pointer to the table behind `tolower`.";
    UpperTable "__ctype_toupper_loc" () -> POINTER, PURE, "Where glibc keeps its pointer to the table behind `toupper`.";

    Setjmp "setjmp" (buffer: HANDLE.captured(Yes)) -> INT, SHARED_STATE.returning(Twice),
        "Saves this place. Returns 0, and returns again with another value when `longjmp` is called.";
    Sigsetjmp "sigsetjmp" | "__sigsetjmp" (buffer: HANDLE.captured(Yes), saves_mask: INT) -> INT,
        SHARED_STATE.returning(Twice), "As `setjmp`, and it may save which signals are blocked.";
    PlainSetjmp "_setjmp" | "__setjmp" (buffer: HANDLE.captured(Yes)) -> INT, SHARED_STATE.returning(Twice),
        "As `setjmp`, without saving which signals are blocked.";
    Longjmp "longjmp" | "_longjmp" | "siglongjmp" (buffer: HANDLE.captured(Yes), value: INT) -> VOID,
        MAY_THROW.returning(Never), "Goes back to the `setjmp` that filled the buffer.";
    Getcontext "getcontext" (context: HANDLE.captured(Yes)) -> INT, SHARED_STATE.returning(Twice),
        "Saves this place and the registers. Returns again when `setcontext` is given them.";
    Vfork "vfork" | "__vfork" () -> INT, MAY_WAIT.returning(Twice),
        "Starts a process that borrows this one's memory. Returns 0 in that, and later its id in this one.";

    Time "time" (copy: OPTIONAL) -> TIME, HIDDEN_STATE, "The seconds since 1970, also stored unless `copy` is null.";
    Clock "clock" () -> TIME, HIDDEN_STATE, "The processor time that the program has used.";
    ClockGettime "clock_gettime" (clock: INT, time: writes(Unknown)) -> INT, HIDDEN_STATE,
        "Stores a clock's seconds and nanoseconds.";
    Difftime "difftime" (end: TIME, start: TIME) -> DOUBLE, PURE, "The seconds from one time to another.";
    Mktime "mktime" (date: updates(Unknown)) -> TIME, SHARED_STATE, "The time that a local date stands for.";
    Gmtime "gmtime" (time: reads(Unknown)) -> POINTER, SHARED_STATE,
        "A time as a date in UTC, in memory that the next call reuses.";
    Localtime "localtime" (time: reads(Unknown)) -> POINTER, SHARED_STATE,
        "A time as a local date, in memory that the next call reuses.";
    Strftime "strftime" (buffer: writes(AtMost(1)), size: SIZE, format: TEXT, date: reads(Unknown)) -> SIZE, SHARED_STATE,
        "Writes a date as text. Returns its length, or 0 if it does not fit.";

    // A program may replace these, so only a call that is marked `builtin` may be left out.
    New "_Znwm" | "_Znwj" | "_Znwy" (size: SIZE) -> POINTER, MAY_THROW.allocating(New, Exactly(0), Uninitialized),
        "C++'s `new`. It throws on failure.";
    NewArray "_Znam" | "_Znaj" | "_Znay" (size: SIZE) -> POINTER, MAY_THROW.allocating(NewArray, Exactly(0), Uninitialized),
        "C++'s `new[]`. It throws on failure.";
    NewAligned "_ZnwmSt11align_val_t" (size: SIZE, alignment: SIZE) -> POINTER,
        MAY_THROW.allocating(New, Exactly(0), Uninitialized), "C++'s `new`, for a type with a large alignment.";
    NewOrNull "_ZnwmRKSt9nothrow_t" | "_ZnwjRKSt9nothrow_t" (size: SIZE, tag: POINTER) -> POINTER,
        RUNS_HANDLERS.allocating(New, Exactly(0), Uninitialized), "C++'s `new (std::nothrow)`. Returns null on failure.";
    NewArrayOrNull "_ZnamRKSt9nothrow_t" | "_ZnajRKSt9nothrow_t" (size: SIZE, tag: POINTER) -> POINTER,
        RUNS_HANDLERS.allocating(NewArray, Exactly(0), Uninitialized), "C++'s `new[]`, returning null on failure.";
    Delete "_ZdlPv" (pointer: pointer(Freed(New))) -> VOID, RUNS_HANDLERS, "C++'s `delete`. Null is allowed.";
    DeleteArray "_ZdaPv" (pointer: pointer(Freed(NewArray))) -> VOID, RUNS_HANDLERS, "C++'s `delete[]`.";
    DeleteSized "_ZdlPvm" | "_ZdlPvj" | "_ZdlPvy" (pointer: pointer(Freed(New)), size: SIZE) -> VOID, RUNS_HANDLERS,
        "C++'s `delete`, told the size that was asked for.";
    DeleteArraySized "_ZdaPvm" | "_ZdaPvj" | "_ZdaPvy" (pointer: pointer(Freed(NewArray)), size: SIZE) -> VOID,
        RUNS_HANDLERS, "C++'s `delete[]`, told the size that was asked for.";
    DeleteAligned "_ZdlPvSt11align_val_t" (pointer: pointer(Freed(New)), alignment: SIZE) -> VOID, RUNS_HANDLERS,
        "C++'s `delete`, for a type with a large alignment.";
    DeleteSizedAligned "_ZdlPvmSt11align_val_t" (pointer: pointer(Freed(New)), size: SIZE, alignment: SIZE) -> VOID,
        RUNS_HANDLERS, "C++'s `delete`, told the size and the alignment.";
}
