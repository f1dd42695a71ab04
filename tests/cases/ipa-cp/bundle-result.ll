; If the linker defines `@off`, the call is left out and gives its argument.

@off = external global i8

define internal ptr @nothing(ptr %unused) {
  ret ptr null
}

define ptr @caller(ptr %own) {
  %result = notail call ptr @nothing(ptr %own) [ "deactivation-symbol"(ptr @off) ]
  ret ptr %result
}

; ---- expected ----
; unchanged
