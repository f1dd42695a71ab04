; An offset may lead back into the large object, so the most that is left is not the small one's 4.
define i64 @f(i1 %c, i1 %d) {
  %large = alloca [100 x i8]
  %small = alloca [8 x i8]
  %before = getelementptr i8, ptr %large, i64 -4
  %inner = select i1 %c, ptr %before, ptr %small
  %outer = select i1 %d, ptr %inner, ptr %small
  %p = getelementptr i8, ptr %outer, i64 4
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %size
}

; ---- expected ----
; 9:3: done[objsz]: answered that the object is not known
;
; define i64 @f(i1 %c, i1 %d) {
;   ret i64 -1
; }
