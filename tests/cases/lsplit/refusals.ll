; Each loop stays as it is, and the remark says why.
declare void @work()
declare i8 @read()
declare void @barrier() convergent
declare void @once() noduplicate
declare token @llvm.call.preallocated.setup(i32)
@target = constant ptr blockaddress(@address_taken, %low)

define void @small(i8 %end, i8 %border) optsize {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @convergent(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @barrier()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @noduplicate(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @once()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @token(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  %frame = call token @llvm.call.preallocated.setup(i32 0)
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @address_taken(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @in_memory(i8 %end, i8 %border) {
entry:
  %slot = alloca i8
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %k = load i8, ptr %slot
  %early = icmp slt i8 %k, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @moving_border(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %limit = call i8 @read()
  %early = icmp slt i8 %i, %limit
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @varying_step(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, %border
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @large_step(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp ult i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add i8 %i, 100
  %more = icmp slt i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

define void @uncounted(i8 %end, i8 %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %latch
low:
  call void @work()
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %byte = call i8 @read()
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %head, label %done
done:
  ret void
}

; ---- expected ----
; 12:1: missed[lsplit]: loop not split: the function is `optsize`
; 30:1: missed[lsplit]: loop not split: its call of `@barrier` is `convergent`
; 48:1: missed[lsplit]: loop not split: its call of `@once` is `noduplicate`
; 66:1: missed[lsplit]: loop not split: `%frame` is a token, which no phi can merge
; 84:1: missed[lsplit]: loop not split: the address of `%low` is taken
; 106:3: missed[lsplit]: loop not split: `%slot` still lives in an `alloca`: run `ssa` first
; 125:3: missed[lsplit]: loop not split: the bound `%limit` is computed anew in each iteration
; 143:3: missed[lsplit]: loop not split: `%i` is not a counter with a constant step
; 161:3: missed[lsplit]: loop not split: `%i` may wrap: its `add` has no `nuw`, and with so large a step a check at run time would not pay
; 187:3: missed[lsplit]: loop not split: its iterations cannot be counted, since `%byte` is not a counter with a constant step
; unchanged
