if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=:##,:# commentstring=#\ %s formatoptions-=t formatoptions+=croql
setlocal expandtab shiftwidth=2 softtabstop=2
compiler evt

" Formats the buffer, and leaves it alone if it has a syntax error.
function! s:Format() abort
  let formatted = systemlist('evt fmt -', getline(1, '$'))
  if v:shell_error
    echohl ErrorMsg | echomsg get(formatted, 0, 'evt fmt failed') | echohl None
  elseif formatted !=# getline(1, '$')
    let view = winsaveview()
    call setline(1, formatted)
    silent call deletebufline('%', len(formatted) + 1, '$')
    call winrestview(view)
  endif
endfunction

command! -buffer -bar EvtFormat call s:Format()

let b:undo_ftplugin = 'setlocal comments< commentstring< formatoptions< expandtab< shiftwidth< softtabstop<'
      \ . ' makeprg< errorformat< | delcommand EvtFormat'
