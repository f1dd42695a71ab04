" The native preview, for x86-64 and AArch64. Vim's own `asm` takes `#1` for a comment.
if exists('b:current_syntax')
  finish
endif

syntax match irlspAsmNumber '[$#]\?-\?\<\%(0x\x\+\|\d\+\%(\.\d\+\)\?\)\>'
syntax match irlspAsmRegister '%\w\+\|\<\%([re]\?\%([a-d]x\|[sd]i\|[sbi]p\)\|[a-d]l\|[sd]il\|r\d\+[dwb]\?\|[xy]mm\d\+\)\>'
syntax match irlspAsmRegister '\<\%([wx]zr\|[wxbhsdq]\d\+\|v\d\+\.\d*[bhsd]\)\>'
syntax match irlspAsmModifier '\<\%(\%(byte\|[dq]\?word\|[xy]mmword\|tbyte\) ptr\|ls[lr]\|asr\|ror\|[su]xt[bhwx]\)\>\|:\w\+:'
syntax match irlspAsmLabel '^\%([-[:alnum:]_$.]\+\|"[^"]*"\):\| \zs\.[[:alnum:]_$.]\+'
syntax match irlspAsmMnemonic '^\s\+\%(\%(lock\|rep\)\s\+\)\?[[:alnum:].]\+'
syntax match irlspAsmComment '\%(#[-0-9]\@!\|//\).*'

highlight default link irlspAsmNumber Number
highlight default link irlspAsmRegister Identifier
highlight default link irlspAsmModifier Type
highlight default link irlspAsmLabel Label
highlight default link irlspAsmMnemonic Statement
highlight default link irlspAsmComment Comment

let b:current_syntax = 'irlsp_assembly'
