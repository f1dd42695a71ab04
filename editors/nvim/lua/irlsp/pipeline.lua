-- The passes that change the function at the cursor: one fold for each, with its remarks and its diff.
local log = require('irlsp.log')
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')
local verdicts = require('irlsp.verdicts')

local M = {}

local LEVELS = { 'O2', 'O1', 'Og' }

---@class irlsp.Pipeline: irlsp.Answer
---@field proves boolean
---@field steps {instance: string, title: string, aligned: irlsp.Aligned, remarks: irlsp.Remark[]}[]

---@param pipeline irlsp.Pipeline
---@param level string
---@param position lsp.Position
---@return string[], irlsp.Question[]
local function report(pipeline, level, position)
  local names = vim.tbl_map(function(step)
    return step.instance
  end, pipeline.steps)
  local summary = #names > 0 and table.concat(names, ', ') or 'no pass changes this function'
  local lines = { ('# @%s at -%s: %s'):format(scratch.one_line(pipeline['function']), level, summary) }
  local questions = {}
  for index, step in ipairs(pipeline.steps) do
    vim.list_extend(lines, { '', ('=== %s: %s'):format(step.instance, step.title) })
    for _, remark in ipairs(step.remarks) do
      local message = scratch.one_line(remark.message)
      table.insert(lines, ('# line %d, %s: %s'):format(remark.range.start.line + 1, remark.kind, message))
    end
    local diff = scratch.diff(step.aligned.before, step.aligned.after)
    if pipeline.proves then
      local options = { position = position, level = level, index = index - 1 }
      table.insert(questions, { method = 'proveStep', options = options, diff_lines = #diff })
      table.insert(lines, verdicts.PROVING)
    end
    vim.list_extend(lines, diff)
  end
  return lines, questions
end

--- Cancels the run that is under way.
local withdraw = function() end

---@param source integer a window
---@param level? string
local function open_for_function(source, level)
  level = level and level:gsub('^%-', '') or LEVELS[1]
  local ir = vim.api.nvim_win_get_buf(source)
  local position, tick = server.cursor(source), vim.b[ir].changedtick
  withdraw()
  scratch.close('irlsp://pipeline')
  withdraw = server.ask(source, 'pipeline', { level = level }, function(pipeline)
    local buffer, window = scratch.open('irlsp://pipeline', 'diff')
    local lines, questions = report(pipeline, level, position)
    scratch.fill(buffer, lines)
    verdicts.fill_in(ir, tick, buffer, questions)
    scratch.fold_sections(window)
    scratch.mark_when_stale(window, ir)
    vim.api.nvim_set_current_win(window)
  end)
end

---@param argument? string a level, or in a pass log, a function
function M.open(argument)
  local window, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  server.ask_about(buffer, 'documentKind', {}, function(answer)
    if not vim.api.nvim_win_is_valid(window) then
      return
    elseif answer.kind == 'log' then
      log.open(window, argument)
    else
      open_for_function(window, argument)
    end
  end)
end

---@return string[]
function M.arguments()
  return vim.b.irlsp_kind == 'log' and log.function_names() or LEVELS
end

return M
