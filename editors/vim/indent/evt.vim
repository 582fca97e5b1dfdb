if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=EvtIndent(v:lnum) indentkeys=0},0),!^F,o,O,0=and\ ,0=or\ ,0=else\ ,0=then\ ,0#
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

" A line without its texts and its comment.
function! s:Code(number) abort
  let code = substitute(getline(a:number), '"\%(\\.\|[^"\\]\)*"', '""', 'g')
  return trim(substitute(code, '#.*', '', ''))
endfunction

function! s:CodeAbove(number) abort
  let above = prevnonblank(a:number - 1)
  while above > 0 && s:Code(above) ==# ''
    let above = prevnonblank(above - 1)
  endwhile
  return above
endfunction

" The line and the mark of the innermost bracket that is open before a line.
function! s:Opening(number) abort
  let [line, depth] = [s:CodeAbove(a:number), 0]
  while line > 0
    for mark in reverse(split(substitute(s:Code(line), '[^(){}]', '', 'g'), '\zs'))
      let depth += mark =~# '[)}]' ? 1 : -1
      if depth < 0
        return [line, mark]
      endif
    endfor
    let line = depth == 0 && getline(line) =~# '^\l' ? 0 : s:CodeAbove(line)
  endwhile
  return [0, '']
endfunction

function! EvtIndent(number) abort
  let [opening, mark] = s:Opening(a:number)
  let code = s:Code(a:number)
  if code =~# '^[)}]'
    return opening > 0 ? indent(opening) : 0
  endif
  let above = s:Code(s:CodeAbove(a:number))
  let goes_on = code =~# '^\%(and\|or\|then\|else\)\>' || above =~# '[-+*/%=<>]$\|\<\%(and\|or\)$'
        \ || (above =~# ',$' && mark !=# '(')
  return (opening > 0 ? indent(opening) + shiftwidth() : 0) + (goes_on ? shiftwidth() : 0)
endfunction
