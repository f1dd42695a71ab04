; The store to a lane is one to the variable.
@v = internal global <4 x i32> zeroinitializer

define i32 @main() {
  store <4 x i32> zeroinitializer, ptr @v
  store i32 7, ptr getelementptr (<4 x i32>, ptr @v, i64 0, i64 1)
  %all = load <4 x i32>, ptr @v
  %lane = extractelement <4 x i32> %all, i32 1
  ret i32 %lane
}

; ---- expected ----
; unchanged
