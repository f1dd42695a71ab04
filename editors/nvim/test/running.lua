-- Running and debugging.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

local ECHOED = '${command:workbench.action.closeAllEditors} [a](command:b)  c'

--- Makes each question from now on get this answer, and keeps the last one in `_G.asked`.
---@param editor test.Editor
---@param answer? string
local function will_answer(editor, answer)
  editor:lua('local answer = ... vim.ui.input = function(options, give) _G.asked = options give(answer) end', answer)
end

function tests.a_run_shows_hints_and_output_until_it_is_cleared(editor)
  editor:open('squares.ll', 1)
  editor:type(':Irlsp run<CR>')
  editor:sees('Output')
  editor:wait('the hint and the output', function()
    return select(2, editor:screen():gsub('14014', '')) >= 2
  end)
  editor:type(':Irlsp clear<CR>')
  editor:loses('14014')
end

function tests.undefined_behaviour_is_a_diagnostic_until_an_edit(editor)
  editor:open('squares.ll', 16)
  editor:type(':Irlsp run 5<CR>')
  editor:until_true('#vim.diagnostic.get(0, { lnum = 17, severity = 1 }) == 1')
  editor:type('A <Esc>')
  editor:until_true('#vim.diagnostic.get(0, { severity = 1 }) == 0')
end

function tests.arguments_are_asked_for_and_remembered(editor)
  editor:open('calls.ll', 5)
  will_answer(editor, '1111')
  editor:type(':Irlsp run<CR>')
  editor:is_told('3333')
  editor:until_true('asked.prompt == "Arguments of @triple(i32 %x): "')
  will_answer(editor, nil)
  editor:type(':Irlsp debug<CR>')
  editor:until_true('asked.default == "1111"')
  editor:type(':Irlsp step<CR>')
  editor:is_told('nothing is being debugged')
  editor:type(':Irlsp run seven<CR>')
  editor:is_told('seven')
end

function tests.arguments_stay_as_they_are_written(editor)
  editor:open('calls.ll', 12)
  editor:type(':Irlsp run<CR>')
  editor:sees('\n' .. ECHOED)
  editor:type(':Irlsp run "a  | % b"<CR>')
  editor:sees('\na  | % b')
end

function tests.a_lens_runs_and_debugs(editor)
  editor:open('calls.ll', 3)
  editor:lua('require("irlsp.lenses").update(vim.api.nvim_get_current_buf(), true)')
  editor:sees('Debug')
  will_answer(editor, '1111')
  editor:will_pick('Run')
  editor:type(':lua vim.lsp.codelens.run()<CR>')
  editor:is_told('3333')
  editor:will_pick('Debug')
  editor:type(':lua vim.lsp.codelens.run()<CR>')
  editor:stops_at('mul i32 %x, 3')
end

function tests.an_endless_run_is_cancelled(editor)
  editor:open('calls.ll', 18)
  for _, keys in ipairs({ ':Irlsp stop<CR>', 'A <Esc>' }) do
    editor:type(':messages clear<CR>:Irlsp run<CR>')
    editor:is_told('running @forever')
    editor:type(keys)
    editor:is_told('the run of @forever is cancelled')
    editor:until_true('next(vim.lsp.get_clients()[1].requests) == nil')
  end
end

function tests.a_profile_becomes_weights(editor)
  local command = { vim.env.IRLSP, 'run', '--profile', 'the counts', 'squares.ll' }
  assert(vim.system(command, { cwd = editor.folder }):wait().code == 0, 'no profile was written')
  editor:open('squares.ll', 1)
  editor:type(':Irlsp weights<CR>')
  editor:is_told('there are no counts')
  editor:type(':Irlsp profile nowhere<CR>')
  editor:is_told('nowhere')
  editor:type(':Irlsp profile the<Tab><CR>')
  editor:sees('×')
  editor:type(':Irlsp weights<CR>')
  editor:sees('branch_weights')
end

function tests.the_debugger_stops_steps_back_and_shows_values(editor)
  editor:open('squares.ll', 19)
  editor:type(':Irlsp break %i == 2<CR>gg:Irlsp debug<CR>')
  editor:stops_at('%added = add')
  editor:sees('%square = 4')
  editor:until_true('vim.deep_equal(vim.fn.getcompletion("Irlsp print %sq", "cmdline"), { "%square" })')
  editor:type(':Irlsp print %items<CR>')
  editor:sees('[2] = 4')
  editor:type(':Irlsp back<CR>')
  editor:stops_at('store i32')
  editor:type(':Irlsp print %items<CR>')
  editor:sees('[1] = 1')
  editor:loses('[2] = 4')
  editor:type(':Irlsp stack<CR>')
  editor:sees('@main, line 30')
  editor:type(':Irlsp print %nothing<CR>')
  editor:is_told('%nothing')
  editor:type(':Irlsp next<CR>')
  editor:stops_at('%added = add')
  editor:type(':Irlsp out<CR>')
  editor:stops_at('%shown = mul')
  editor:type(':Irlsp reverse<CR>')
  editor:stops_at('%added = add')
  editor:type(':Irlsp break<CR>:Irlsp continue<CR>')
  editor:sees('\n14014')
  editor:is_told('has ended')
  editor:loses('▶')
end

function tests.the_debugger_stops_on_entry_and_at_undefined_behaviour(editor)
  editor:open('squares.ll', 16)
  editor:type(':Irlsp run<CR>')
  editor:sees('{ returned 14')
  editor:type(':Irlsp debug 5<CR>')
  editor:loses('{ returned 14')
  editor:stops_at('alloca')
  editor:type(':Irlsp continue<CR>')
  editor:stops_at('store i32')
  editor:sees('ub-')
  editor:sees('%i = 4')
end

function tests.steps_may_be_typed_ahead(editor)
  editor:open('squares.ll', 30)
  editor:type(':Irlsp debug<CR>')
  editor:stops_at('%sum = call')
  editor:type(':Irlsp step<CR>3@:')
  editor:stops_at('%slot = getelementptr')
end

function tests.an_endless_loop_is_paused_and_an_edit_ends_the_session(editor)
  editor:open('calls.ll', 18)
  editor:type(':Irlsp debug<CR>')
  editor:stops_at('br label')
  editor:type(':Irlsp continue<CR>:Irlsp print %turn<CR>')
  editor:is_told('the program is running')
  editor:type(':Irlsp pause<CR>')
  editor:sees('▶')
  editor:type('A <Esc>')
  editor:is_told('debugging has ended')
  editor:loses('▶')
end

function tests.unsaved_text_is_debugged_and_a_second_file_takes_over(editor)
  editor:open('calls.ll', 5)
  editor:type(':s/, 3$/, 5/<CR>:Irlsp debug 1111<CR>')
  editor:stops_at('mul i32 %x, 5')
  editor:type(':Irlsp next<CR>')
  editor:stops_at('ret i32')
  editor:type('$:Irlsp print<CR>')
  editor:is_told('%"x times 3" = 5555')
  editor:type(':vsplit<CR>')
  editor:open('squares.ll', 30)
  editor:type(':Irlsp debug<CR>')
  editor:stops_at('%sum = call')
  editor:loses('%x = 1111')
  editor:type(':bwipeout<CR>')
  editor:is_told('debugging has ended')
end

function tests.a_file_with_errors_is_not_started(editor)
  editor:open('broken.ll', 5)
  editor:type(':Irlsp debug 1<CR>')
  editor:is_told('has an error')
  editor:until_true('not require("irlsp.debug").session()')
end

-- No package registry that CI reaches has nvim-dap, so this is a stand-in for its two tables.
function tests.nvim_dap_gets_an_adapter_and_configurations(editor)
  editor:lua('package.loaded.dap = { adapters = {}, configurations = {} }')
  editor:open('squares.ll', 16)
  editor:until_true('require("dap").adapters.irlsp')
  editor:lua([[
    local dap = require('dap')
    dap.adapters.irlsp(function(adapter)
      assert(adapter.command == 'irlsp' and adapter.args[1] == 'dap')
      adapter.enrich_config(dap.configurations.llvm[1], function(launch) _G.launch = launch end)
    end)
  ]])
  editor:until_true('launch and launch["function"] == "main" and vim.endswith(launch.program, "/squares.ll")')
end

function tests.nvim_dap_keeps_what_the_user_has_set(editor)
  editor:lua('package.loaded.dap = { adapters = {}, configurations = { llvm = { "mine" } } }')
  editor:open('squares.ll', 16)
  editor:until_true('require("dap").adapters.irlsp')
  editor:until_true('vim.deep_equal(require("dap").configurations.llvm, { "mine" })')
end

return tests
