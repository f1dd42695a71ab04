-- Writes the prover's verdict above a pass's diff, when it comes.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

M.PROVING = '# proving…'

---@class irlsp.PassProof
---@field summary string
---@field warning? string the counterexample
---@field withheld boolean it is a wrong result of irlsp's own

---@class irlsp.Question
---@field method 'provePass'|'proveStep'
---@field options table
---@field diff_lines integer how many follow its `PROVING`

--- Replaces the first `PROVING` that is left, and with a withheld result, its diff too.
---@param side integer
---@param question irlsp.Question
---@param proof irlsp.PassProof
local function write(side, question, proof)
  local row = vim.fn.index(vim.api.nvim_buf_get_lines(side, 0, -1, false), M.PROVING)
  local warning = server.optional(proof.warning)
  local lines = vim.tbl_map(function(line)
    return '# ' .. scratch.one_line(line)
  end, scratch.lines(warning and 'refuted: ' .. warning or proof.summary))
  scratch.fill(side, lines, row, row + 1 + (proof.withheld and question.diff_lines or 0))
end

--- Asks one question after the other, for as long as the side buffer is open.
---@param buffer integer the IR's
---@param tick integer its `changedtick` when the diffs were asked for
---@param side integer has a `PROVING` for each question
---@param questions irlsp.Question[]
function M.fill_in(buffer, tick, side, questions)
  local withdraw = function() end
  local function is_current()
    return vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick
  end
  local function ask(index)
    local question = questions[index]
    local function go_on(proof)
      if vim.api.nvim_buf_is_loaded(side) then
        write(side, question, is_current() and proof or { summary = 'not proved: the text or a setting has changed' })
        ask(index + 1)
      end
    end
    if question and not is_current() then
      go_on(nil)
    elseif question then
      withdraw = server.ask_about(buffer, question.method, question.options, function(answer)
        go_on(server.optional(answer.proof))
      end, function(message)
        go_on({ summary = 'not proved: ' .. message })
      end)
    end
  end
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = side,
    callback = function()
      withdraw()
    end,
  })
  ask(1)
end

return M
