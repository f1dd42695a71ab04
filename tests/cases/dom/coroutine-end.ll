; LLVM cannot split a coroutine that has two ordinary ends.

declare void @llvm.coro.end(ptr, i1, token)
declare void @work()

define void @f(i1 %c) presplitcoroutine {
entry:
  br i1 %c, label %first, label %end
first:
  call void @work()
  br label %end
end:
  %worked = phi i1 [ true, %first ], [ false, %entry ]
  call void @llvm.coro.end(ptr null, i1 false, token none)
  br i1 %worked, label %again, label %done
again:
  call void @work()
  br label %done
done:
  ret void
}

; ---- expected ----
; 15:3: missed[dom]: a way here decides this branch, but its block is not copied: the coroutine suspends or ends in it
; 15:3: missed[dom]: a way here decides this branch, but its block is not copied: the coroutine suspends or ends in it
; unchanged
