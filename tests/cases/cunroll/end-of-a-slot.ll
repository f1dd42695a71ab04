target triple = "x86_64-unknown-linux-gnu"

; The address that the loop stops at starts from an instruction with no operand.

define void @f() {
entry:
  %list = alloca [2 x i32]
  %end = getelementptr inbounds i32, ptr %list, i64 2
  br label %loop
loop:
  %at = phi ptr [ %list, %entry ], [ %next, %loop ]
  store volatile i32 0, ptr %at
  %next = getelementptr inbounds i32, ptr %at, i64 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 10:1: missed[cunroll]: loop not unrolled: its count is not constant
; unchanged
