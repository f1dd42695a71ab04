-- The subcommands of `:Irlsp`.
local debugger = require('irlsp.debug')
local diff = require('irlsp.diff')
local excerpts = require('irlsp.excerpts')
local hints = require('irlsp.hints')
local lit = require('irlsp.lit')
local log = require('irlsp.log')
local passes = require('irlsp.passes')
local pipeline = require('irlsp.pipeline')
local proofs = require('irlsp.proofs')
local runs = require('irlsp.runs')
local searches = require('irlsp.searches')
local server = require('irlsp.server')
local source = require('irlsp.source')

local M = {}

--- The next pass of a log, or the next instruction.
local function step_on()
  local is_log = vim.b.irlsp_kind == 'log' or log.is_listed() and not debugger.session()
  local step = is_log and log.stepper(1) or debugger.mover('next')
  step()
end

local function stop()
  local session = debugger.session()
  if session then
    session:finish('debugging has ended')
  end
  local cancelled = { proofs.cancel(), runs.cancel(), diff.cancel(), searches.cancel() }
  if not session and not vim.list_contains(cancelled, true) then
    server.warn('nothing is running')
  end
end

---@param lead string
---@return string[]
local function any_files(lead)
  return vim.tbl_map(function(file)
    return vim.fn.escape(file, ' ')
  end, vim.fn.getcompletion(lead, 'file'))
end

---@class irlsp.Subcommand
---@field run fun(argument?: string|string[])
---@field arguments? string[]|fun(lead: string): string[]
---@field takes_line? boolean its argument is the rest of the line, as it was typed
---@field takes_words? boolean its argument is a list of all the further words
---@field takes_file? boolean

---@type table<string, irlsp.Subcommand>
local SUBCOMMANDS = {
  preview = { run = require('irlsp.preview').open },
  backend = { run = require('irlsp.preview').choose_backend, arguments = require('irlsp.preview').BACKENDS },
  target = { run = require('irlsp.preview').choose_target, arguments = require('irlsp.preview').TARGETS },
  pass = { run = passes.apply, arguments = passes.names },
  pipeline = { run = pipeline.open, arguments = pipeline.arguments },
  hints = { run = hints.toggle, arguments = hints.KINDS },
  extract = { run = require('irlsp.extract').open },
  next = { run = step_on },
  previous = { run = log.stepper(-1) },
  added = { run = log.tracer('added') },
  removed = { run = log.tracer('removed') },
  run = { run = runs.run, takes_line = true },
  output = { run = lit.output },
  checks = { run = lit.update_checks, arguments = lit.SCOPES },
  open = { run = excerpts.open, arguments = excerpts.files, takes_file = true },
  source = { run = source.go_to_source },
  ir = { run = source.find_ir },
  profile = { run = runs.load_profile, arguments = any_files, takes_file = true },
  clear = { run = runs.clear },
  weights = { run = runs.write_weights },
  prove = { run = proofs.prove },
  counterexample = { run = proofs.step_through, arguments = proofs.SIDES },
  compare = { run = proofs.compare },
  diff = { run = diff.open, arguments = excerpts.files, takes_file = true, takes_words = true },
  bisect = { run = searches.bisect, arguments = any_files, takes_file = true, takes_words = true },
  reduce = { run = searches.reduce, arguments = any_files, takes_file = true, takes_words = true },
  debug = { run = debugger.debug, takes_line = true },
  ['break'] = { run = debugger.toggle_breakpoint, arguments = debugger.names, takes_line = true },
  continue = { run = debugger.mover('continue') },
  step = { run = debugger.mover('stepIn') },
  out = { run = debugger.mover('stepOut') },
  back = { run = debugger.mover('stepBack') },
  reverse = { run = debugger.mover('reverseContinue') },
  pause = { run = debugger.pause },
  print = { run = debugger.print, arguments = debugger.names, takes_line = true },
  stack = { run = debugger.stack },
  stop = { run = stop },
}

local NAMES = vim.tbl_keys(SUBCOMMANDS)
table.sort(NAMES)

---@param words string[]
---@param line string the same words, as they were typed
function M.run(words, line)
  local subcommand = SUBCOMMANDS[words[1]]
  if not subcommand then
    server.warn(':Irlsp takes one of ' .. table.concat(NAMES, ', '))
  elseif subcommand.takes_line then
    subcommand.run(line:match('^%s*%S+%s+(%S.-)%s*$'))
  elseif subcommand.takes_words then
    subcommand.run(vim.list_slice(words, 2))
  elseif #words > (subcommand.arguments and 2 or 1) then
    server.warn((':Irlsp %s takes %s'):format(words[1], subcommand.arguments and 'one argument' or 'no argument'))
  else
    subcommand.run(words[2])
  end
end

---@param lead string the start of the word to complete
---@param line string the command line, up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match('Ir%a*%s+(%S+)%s')
  local words = name and (vim.tbl_get(SUBCOMMANDS, name, 'arguments') or {}) or NAMES
  return vim.tbl_filter(function(word)
    -- File names come matched already, and `~` expanded.
    return name and SUBCOMMANDS[name].takes_file or vim.startswith(word, lead)
  end, type(words) == 'function' and words(lead) or words)
end

return M
