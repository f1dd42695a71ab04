target triple = "x86_64-unknown-linux-gnu"

@exported = global i32 1
@given = internal global i32 2
@watched = internal global i32 3
@placed = internal global i32 4, section "set"
@listed = internal global i32 5
@list = global ptr @listed
@indexed = internal global [4 x i32] zeroinitializer
@root = internal global ptr null
@outside = internal externally_initialized global i32 6
declare void @take(ptr)

define void @f(ptr %out, i64 %i) {
  call void @take(ptr @given)
  store volatile i32 3, ptr @watched
  %at = getelementptr i32, ptr @indexed, i64 %i
  store i32 1, ptr %at
  store ptr %out, ptr @root
  %exported = load i32, ptr @exported
  store volatile i32 %exported, ptr %out
  %given = load i32, ptr @given
  store volatile i32 %given, ptr %out
  %watched = load i32, ptr @watched
  store volatile i32 %watched, ptr %out
  %placed = load i32, ptr @placed
  store volatile i32 %placed, ptr %out
  %listed = load i32, ptr @listed
  store volatile i32 %listed, ptr %out
  %indexed = load i32, ptr @indexed
  store volatile i32 %indexed, ptr %out
  %outside = load i32, ptr @outside
  store volatile i32 %outside, ptr %out
  ret void
}

; ---- expected ----
; unchanged
