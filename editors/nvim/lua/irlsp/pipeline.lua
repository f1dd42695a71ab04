-- The passes that change the function at the cursor: one fold for each, with its remarks and its diff.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

M.LEVELS = { 'O2', 'O1', 'Og' }

---@class irlsp.Pipeline: irlsp.Answer
---@field before string
---@field steps {instance: string, title: string, text: string, remarks: irlsp.Remark[]}[]

-- Neovim 0.12 moved it.
local diff = vim.text.diff or vim.diff

---@param text string
---@return string
local function normalized(text)
  return table.concat(scratch.lines(text), '\n') .. '\n'
end

---@param pipeline irlsp.Pipeline
---@param level string
---@return string[]
local function report(pipeline, level)
  local names = vim.tbl_map(function(step)
    return step.instance
  end, pipeline.steps)
  local summary = #names > 0 and table.concat(names, ', ') or 'no pass changes this function'
  local lines = { ('# @%s at -%s: %s'):format(pipeline['function']:gsub('%c', ' '), level, summary) }
  local before = normalized(pipeline.before)
  for _, step in ipairs(pipeline.steps) do
    vim.list_extend(lines, { '', ('=== %s: %s'):format(step.instance, step.title) })
    for _, remark in ipairs(step.remarks) do
      local message = remark.message:gsub('%c', ' ')
      table.insert(lines, ('# line %d, %s: %s'):format(remark.range.start.line + 1, remark.kind, message))
    end
    local after = normalized(step.text)
    vim.list_extend(lines, scratch.lines(diff(before, after, { ctxlen = 3, algorithm = 'histogram' })))
    before = after
  end
  return lines
end

---@param level? string
function M.open(level)
  level = level and level:gsub('^%-', '') or M.LEVELS[1]
  server.ask(0, 'pipeline', { level = level }, function(pipeline)
    local buffer, window = scratch.open('irlsp://pipeline', 'diff')
    scratch.fill(buffer, report(pipeline, level))
    vim.wo[window].foldexpr = "getline(v:lnum) =~# '^===' ? '>1' : v:lnum > 2"
    vim.wo[window].foldmethod = 'expr'
    vim.wo[window].foldlevel = 1
    vim.api.nvim_set_current_win(window)
  end)
end

return M
