$shared = comdat any
$lone = comdat any

@table = internal constant ptr @in_table
@unused = private constant ptr @ping
@noted = internal global i8 0
@guard = linkonce_odr global i8 0, comdat($shared)

declare void @never_called()

; These two keep only each other.
define internal void @ping() {
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @ping()
  ret void
}

define internal void @in_table() {
  ret void
}

define linkonce_odr void @shared() comdat {
  ret void
}

define linkonce_odr void @lone() comdat {
  ret void
}

define ptr @root() {
  call void @shared()
  ret ptr @table
}

!notes = !{!0}
!0 = !{ptr @noted}

; ---- expected ----
; 5:1: done[globaldce]: removed `@unused`, which nothing needs
; 9:14: done[globaldce]: removed `@never_called`, which nothing needs
; 12:22: done[globaldce]: removed `@ping`, which nothing needs
; 17:22: done[globaldce]: removed `@pong`, which nothing needs
; 30:26: done[globaldce]: removed `@lone`, which nothing needs
