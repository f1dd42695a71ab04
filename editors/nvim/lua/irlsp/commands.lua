-- The subcommands of `:Irlsp`.
local excerpts = require('irlsp.excerpts')
local hints = require('irlsp.hints')
local lit = require('irlsp.lit')
local log = require('irlsp.log')
local passes = require('irlsp.passes')
local pipeline = require('irlsp.pipeline')
local server = require('irlsp.server')
local source = require('irlsp.source')

local M = {}

---@type table<string, {run: fun(argument?: string), arguments?: string[]|fun(lead: string): string[]}>
local SUBCOMMANDS = {
  preview = { run = require('irlsp.preview').open },
  backend = { run = require('irlsp.preview').choose_backend, arguments = require('irlsp.preview').BACKENDS },
  pass = { run = passes.apply, arguments = passes.names },
  pipeline = { run = pipeline.open, arguments = pipeline.arguments },
  hints = { run = hints.toggle, arguments = hints.KINDS },
  extract = { run = require('irlsp.extract').open },
  next = { run = log.stepper(1) },
  previous = { run = log.stepper(-1) },
  added = { run = log.tracer('added') },
  removed = { run = log.tracer('removed') },
  run = { run = lit.run },
  output = { run = lit.output },
  open = { run = excerpts.open, arguments = excerpts.files },
  source = { run = source.go_to_source },
  ir = { run = source.find_ir },
}

local NAMES = vim.tbl_keys(SUBCOMMANDS)
table.sort(NAMES)

---@param words string[]
function M.run(words)
  local subcommand = SUBCOMMANDS[words[1]]
  if not subcommand then
    server.warn(':Irlsp takes one of ' .. table.concat(NAMES, ', '))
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
    return name == 'open' or vim.startswith(word, lead)
  end, type(words) == 'function' and words(lead) or words)
end

return M
