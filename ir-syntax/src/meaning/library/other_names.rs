//! The functions that LLVM knows by name, and that the table lacks.

/// Apart from those that start with `_` or `?`.
const NAMES: &str = "\
    access bcopy bzero cabs cabsf cabsl chmod chown closedir ctermid execl execle execlp execv execvP execve execvp \
    execvpe exp10 exp10f exp10l fdopen ffs ffsl ffsll fgetc_unlocked fgetpos fgets_unlocked fileno fiprintf \
    flockfile fls flsl flsll fmaximum_num fmaximum_numf fmaximum_numl fminimum_num fminimum_numf fminimum_numl fork \
    fputc_unlocked fputs_unlocked fread_unlocked fseeko fseeko64 fsetpos fstat fstat64 fstatvfs fstatvfs64 ftello \
    ftello64 ftrylockfile funlockfile fwrite_unlocked getc_unlocked getchar_unlocked getitimer getlogin_r getpwnam \
    gets gettimeofday htonl htons iprintf isascii lchown lstat lstat64 memalign memccpy mempcpy memrchr \
    memset_pattern16 memset_pattern4 memset_pattern8 mkdir nan nanf nanl nexttoward nexttowardf nexttowardl ntohl \
    ntohs open open64 opendir pclose popen posix_memalign pread putc_unlocked putchar_unlocked pvalloc pwrite \
    readlink reallocarray reallocf realpath remquo remquof remquol rmdir roundeven roundevenf roundevenl scalbln \
    scalblnf scalblnl setbuf setitimer sincos sincosf sincosl siprintf stat stat64 statvfs statvfs64 stpncpy strlcat \
    strlcpy strtok_r strxfrm times toascii uname unlink unsetenv utime utimes valloc vec_calloc vec_free vec_malloc \
    vec_realloc vfscanf vscanf vsscanf wcslen";

/// Whether a compiler may know more of a function with this name than its declaration says.
pub fn is_known_by_name(name: &[u8]) -> bool {
    // C reserves these for the implementation, but C++ spells every function `_Z…`: of those only `new` and `delete` count.
    let is_reserved =
        ["__", "_IO_", "_Zn", "_Zd", "_ZSt9terminate", "??"].iter().any(|start| name.starts_with(start.as_bytes()));
    is_reserved
        || super::LibraryFunction::from_name(name).is_some()
        || NAMES.split_whitespace().any(|known| known.as_bytes() == name)
}
