-- Comparing, bisecting and reducing.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

---@param editor test.Editor
---@param script string
local function write_test(editor, script)
  editor:write('test.sh', '#!/bin/sh\n' .. script)
  vim.fn.setfperm(editor.folder .. '/test.sh', 'rwx------')
end

function tests.two_files_are_compared_through_their_names(editor)
  editor:open('bad.ll', 1)
  editor:type(':Irlsp diff good.ll<CR>')
  editor:sees('=== @halve: 2 changes')
  editor:sees('+  %half = shl i32 %sum, 1')
  editor:type('q:Irlsp diff good.ll flags<CR>')
  editor:sees('=== @halve: 1 change')
  editor:type('q:%s/shl/lshr/<CR>:Irlsp diff good.ll flags<CR>')
  editor:is_told('good.ll and bad.ll have the same code')
  editor:type(':Irlsp diff broken.ll<CR>')
  editor:is_told('broken.ll has an error on line')
end

function tests.a_bisection_lists_the_line_that_makes_another_result(editor)
  editor:open('bad.ll', 1)
  editor:type('A <Esc>:Irlsp bisect good.ll<CR>')
  editor:is_told('save bad.ll first')
  editor:type('u:Irlsp bisect good.ll<CR>')
  editor:sees('good file: changed in halve')
  editor:until_true('vim.fn.getline("."):find("shl")')
end

function tests.a_reduction_opens_its_result(editor)
  editor:open('good.ll', 1)
  editor:type(':Irlsp reduce<CR>')
  editor:sees('the file has no error and no warning')
  editor:is_told('`reduce` has failed')
  write_test(editor, 'grep -q lshr "$1"')
  editor:type(':Irlsp reduce --test test.sh<CR>')
  editor:until_true('vim.fn.expand("%:t") == "good.reduced.ll"')
  editor:until_true('vim.fn.search("lshr") > 0 and vim.fn.search("@main") == 0')
end

function tests.stopping_a_reduction_ends_its_test(editor)
  editor:open('bad.ll', 1)
  write_test(editor, 'cmp -s "$1" bad.ll && exit\necho $$ > pid.$$\nmv pid.$$ pid\nexec sleep 600')
  editor:type(':Irlsp reduce --test test.sh<CR>')
  editor:sees('after 0 tests')
  editor:until_true('vim.uv.fs_stat("pid")')
  editor:type(':Irlsp stop<CR>')
  editor:until_true('vim.fn.expand("%:t") == "bad.reduced.ll"')
  assert(not vim.uv.fs_stat('/proc/' .. vim.fn.readfile(editor.folder .. '/pid')[1]), 'the test still runs')
end

function tests.no_test_runs_where_trust_is_denied(editor)
  editor:open('bad.ll', 1)
  editor:configure({ llvm = { trusted = false } })
  editor:type(':Irlsp reduce --test=test.sh<CR>')
  editor:is_told('llvm.trusted is false')
end

return tests
