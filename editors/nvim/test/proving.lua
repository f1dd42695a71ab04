-- Proofs of pairs and of passes.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

local ERRORS = '#vim.diagnostic.get(0, { severity = 1 })'

function tests.a_verdict_follows_edits_with_its_counterexample(editor)
  editor:open('fold.ll', 3)
  editor:sees('refuted: the source returns false, and the target true')
  editor:sees('add i8 %x, 1 = -128')
  editor:until_true('#vim.diagnostic.get(0, { lnum = 9, severity = 1 }) == 1')
  editor:type(':Irlsp prove<CR>')
  editor:sees('\nfor %x = 127')
  editor:until_true('vim.fn.line(".") == 10')
  editor:type(':3s/add/add nsw/<CR>')
  editor:sees('proved')
  editor:sees('Out of date')
  editor:loses('= -128')
  editor:until_true(ERRORS .. ' == 0')
  editor:type(':Irlsp counterexample<CR>')
  editor:is_told('there is no counterexample: proved')
  editor:type(':Irlsp prove<CR>')
  editor:is_told('`@src` to `@tgt`: proved')
  editor:open('sum.ll', 1)
  editor:type(':Irlsp prove<CR>')
  editor:is_told('there is nothing to prove')
end

function tests.a_counterexample_is_stepped_through_on_either_side(editor)
  editor:open('fold.ll', 3)
  editor:type(':Irlsp counterexample both<CR>')
  editor:is_told('takes src or tgt')
  editor:type(':Irlsp counterexample<CR>')
  editor:stops_at('%next = add')
  editor:type(':Irlsp back<CR>:Irlsp next<CR>')
  editor:stops_at('icmp sgt')
  editor:type(':Irlsp out<CR>')
  editor:is_told('the program has ended')
  editor:sees('returned false')
  editor:sees('Step through @tgt')
  editor:will_pick('Step through')
  editor:type('8G:lua vim.lsp.codelens.run()<CR>')
  editor:stops_at('%flip = xor')
end

function tests.a_copy_is_proved_until_it_is_changed(editor)
  editor:open('scale.ll', 20)
  editor:type(':Irlsp compare<CR>')
  editor:until_true('vim.fn.getline(".") == "define i32 @tgt() {"')
  editor:sees('proved')
  editor:type('jjA1<Esc>')
  editor:sees('the source returns 4242, and the target 42421')
  editor:type('uu')
  editor:loses('refuted')
  editor:until_true(ERRORS .. ' == 0 and not vim.bo.modified')
end

function tests.a_slow_verdict_arrives_after_an_edit_and_a_wait_can_be_ended(editor)
  editor:open('fold.ll', 1)
  editor:sees('refuted')
  editor:configure({ prove = { timeout = 3 } })
  editor:type(':r hard.ll<CR>')
  editor:sees('proving…')
  editor:sees('unknown: the time limit of 3 s')
  editor:configure({ prove = { timeout = 3600 } })
  editor:type('/udiv<CR>:Irlsp prove<CR>')
  editor:is_told('`:Irlsp stop` ends the wait')
  editor:type(':Irlsp stop<CR>')
  editor:is_told('no longer waiting')
end

function tests.passes_get_their_verdicts(editor)
  editor:open('scale.ll', 3)
  editor:type(':Irlsp pipeline<CR>')
  editor:sees('# proved')
  editor:loses('proving…')
  editor:type('q')
  editor:configure({ llvm = { directory = editor.folder .. '/faulty' } })
  editor:type(':Irlsp pass llvm:sink<CR>')
  editor:is_told('`llvm:sink` changes what `@scale` does')
  editor:sees('1235')
  editor:type(':Irlsp pass ssa<CR>')
  editor:is_told('applied ssa to @scale: proved')
  editor:type('ggO; RUN: true<Esc>5G:%s/1235/1234/|5<CR>:Irlsp pass llvm:sink<CR>')
  editor:sees('# refuted: `llvm:sink` changes')
  editor:sees('+  %scaled = add i32 %x, 1235')
end

return tests
