; Once `%p` is `@g`, `@set` writes a global. If it still claimed to touch only its argument, `pure-const` would find that
; it touches nothing, and the call would go. The call of `@confined` makes that claim itself, so its parameter stays.
; ARGS: --passes pure-const,ipa-cp,pure-const,dce

@g = global i32 0

define internal void @set(ptr %p) {
  store i32 7, ptr %p
  ret void
}

define internal i32 @confined(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @main() {
  call void @set(ptr @g)
  %r = call i32 @confined(ptr @g) memory(argmem: read)
  ret i32 %r
}

; ---- expected ----
; 8:3: done[pure-const]: found that it is `nounwind willreturn memory(argmem: write)`
; 13:3: done[pure-const]: found that it is `nounwind willreturn memory(argmem: read)`
; 18:3: done[pure-const]: found that it is `nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none)`
; 7:31: done[ipa-cp]: `%p` is always `@g`
; 8:3: done[pure-const]: found that it is `memory(write, argmem: none, inaccessiblemem: none)`
;
; define internal void @set(ptr %p) memory(write, argmem: none, inaccessiblemem: none) nounwind willreturn {
;   store i32 7, ptr @g
;   ret void
; }
;
; define internal i32 @confined(ptr %p) nounwind willreturn memory(argmem: read) {
;   %r = load i32, ptr %p
;   ret i32 %r
; }
;
; define i32 @main() nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none) {
;   call void @set(ptr @g)
;   %r = call i32 @confined(ptr @g) memory(argmem: read)
;   ret i32 %r
; }
