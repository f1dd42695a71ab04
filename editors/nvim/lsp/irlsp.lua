--- Runs one of the plugin's views in place of a server command, at the place that the command names.
---@param module string
---@return fun(command: lsp.Command, context: table)
local function opening(module)
  return function(command, context)
    local place = command.arguments[1] --[[@as lsp.TextDocumentPositionParams]]
    local client = assert(vim.lsp.get_client_by_id(context.client_id))
    local range = { start = place.position, ['end'] = place.position }
    vim.lsp.util.show_document({ uri = place.textDocument.uri, range = range }, client.offset_encoding)
    require(module).open()
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'irlsp', '--stdio' },
  filetypes = { 'llvm' },
  root_markers = { 'irlsp.toml', '.git' },
  capabilities = {
    -- Asks for the "Debug" and "Step through" lenses, which only a plugin can carry out.
    experimental = { irlspDebug = true, irlspStepThrough = true },
    workspace = { codeLens = { refreshSupport = true } },
  },
  handlers = {
    ['workspace/codeLens/refresh'] = function(_, _, context)
      require('irlsp.lenses').refresh(context)
      return vim.NIL
    end,
    ['workspace/inlayHint/refresh'] = function(_, _, context)
      require('irlsp.hints').redraw(assert(vim.lsp.get_client_by_id(context.client_id)))
      return vim.NIL
    end,
  },
  commands = {
    ['irlsp.server.showPreview'] = opening('irlsp.preview'),
    ['irlsp.server.showExtract'] = opening('irlsp.extract'),
    ['irlsp.server.showDiff'] = function(command, context)
      local argument = command.arguments[1] --[[@as table]]
      if type(argument.pass) == 'string' then
        require('irlsp.passes').show(context.bufnr, argument.position, argument.pass)
      else
        require('irlsp.server').execute(context.bufnr, 'showDiff', argument)
      end
    end,
    ['irlsp.server.run'] = function(command, context)
      local lens = command.arguments[1] --[[@as table]]
      require('irlsp.runs').run_at(context.bufnr, lens.position, require('irlsp.server').optional(lens.arguments))
    end,
    ['irlsp.server.debug'] = function(command, context)
      local lens = command.arguments[1] --[[@as table]]
      require('irlsp.debug').start_at(context.bufnr, lens.position, require('irlsp.server').optional(lens.arguments))
    end,
    ['irlsp.server.prove'] = function(command, context)
      require('irlsp.proofs').prove_at(context.bufnr, command.arguments[1].position)
    end,
    ['irlsp.server.stepThrough'] = function(command, context)
      local lens = command.arguments[1] --[[@as table]]
      require('irlsp.proofs').step_through_at(context.bufnr, lens.position, lens.side)
    end,
    ['irlsp.server.showOutput'] = function(command, context)
      local place = command.arguments[1] --[[@as lsp.TextDocumentPositionParams]]
      require('irlsp.lit').show_output(context.bufnr, place.position)
    end,
  },
}
