vim.bo.commentstring = '; %s'
vim.bo.comments = ':;'
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.b.undo_ftplugin = (vim.b.undo_ftplugin and vim.b.undo_ftplugin .. '\n' or '')
  .. 'setlocal commentstring< comments< expandtab< shiftwidth<'

if vim.g.irlsp_autostart ~= false then
  require('irlsp.unnamed').name(vim.api.nvim_get_current_buf())
end
