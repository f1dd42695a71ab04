-- The subcommands of `:Irlsp`.
local hints = require('irlsp.hints')
local passes = require('irlsp.passes')
local pipeline = require('irlsp.pipeline')
local server = require('irlsp.server')

local M = {}

---@type table<string, {run: fun(argument?: string), arguments?: string[]|fun(): string[]}>
local SUBCOMMANDS = {
  preview = { run = require('irlsp.preview').open },
  backend = { run = require('irlsp.preview').choose_backend, arguments = require('irlsp.preview').BACKENDS },
  pass = { run = passes.apply, arguments = passes.names },
  pipeline = { run = pipeline.open, arguments = pipeline.LEVELS },
  hints = { run = hints.toggle, arguments = hints.KINDS },
  extract = { run = require('irlsp.extract').open },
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
    return vim.startswith(word, lead)
  end, type(words) == 'function' and words() or words)
end

return M
