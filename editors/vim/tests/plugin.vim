" Checks the plugin's own files in Vim or Neovim. It runs in a scratch folder, with evt on PATH.
set nocompatible encoding=utf-8 noswapfile
let s:repository = expand('<sfile>:p:h:h:h:h')
let &runtimepath = s:repository . '/editors/vim,' . &runtimepath
filetype off
filetype plugin indent on
syntax on

function! s:Highlighting() abort
  edit colours.evt
  call assert_equal('evt', &filetype)
  call setline(1, [
        \ '## Doc',
        \ 'public type Café: Thing { cost: Int = 3 }  # note',
        \ 'event größe(who: Agent, about other: Agent) {',
        \ '  requires who.wait and not iffy; takes 1.5min',
        \ '  do { who.run(other) until now > 5s; check(who) }',
        \ '  narrate "# {if true then "inner" else who} \{ tail"',
        \ '}',
        \ 'cause c() { do { var x = 07:30; while x is Thing { break } } }',
        \ 'test "t" { snapshot story }'])
  let groups = {
        \ 'story': 'Clause', 'var': 'Step', 'break': 'Step', 'is': 'Operator', ':30': 'Number',
        \ 'Doc': 'Documentation', 'public': 'Modifier', 'type': 'Declaration', 'Café': 'Type', 'cost': '',
        \ 'note': 'Comment', 'größe': 'Function', 'about': 'Modifier', 'requires': 'Clause', 'wait': 'Attribute',
        \ 'and': 'Operator', 'iffy': '', 'takes': 'Clause', 'min': 'Number', 'run': 'Action', 'until': 'Clause',
        \ 'check': 'Function', 'true': 'Constant', 'inner': 'Text', 'else': 'Step', 'tail': 'Text'}
  for [word, group] in items(groups)
    let [line, column] = searchpos('\C' . word, 'cnw')
    call assert_equal(group, synIDattr(synID(line, column, 1), 'name')[len('evt'):], word)
  endfor
endfunction

function! s:Indentation() abort
  let tidy = readfile(s:repository . '/examples/party.evt')
  edit! flat.evt
  call setline(1, map(copy(tidy), 'trim(v:val)'))
  silent normal! gg=G
  for number in range(len(tidy))
    call assert_equal(tidy[number], getline(number + 1))
  endfor
endfunction

function! s:Formatting() abort
  edit! untidy.evt
  call setline(1, ['type  A:Thing', '', '', 'type B:A'])
  EvtFormat
  call assert_equal(['type A: Thing', '', 'type B: A'], getline(1, '$'))
  call setline(1, 'type  {')
  silent EvtFormat
  call assert_equal(['type  {', '', 'type B: A'], getline(1, '$'))
endfunction

function! s:Making() abort
  call writefile(['', 'param p: Int = true'], 'two words.evt')
  edit! two\ words.evt
  silent make!
  let errors = map(getqflist(), '[bufname(v:val.bufnr), v:val.lnum, v:val.col, v:val.nr]')
  call assert_equal([['two words.evt', 2, 16, 201]], errors)
endfunction

try
  call s:Highlighting()
  call s:Indentation()
  call s:Formatting()
  call s:Making()
catch
  call add(v:errors, v:throwpoint . ': ' . v:exception)
endtry
call writefile(v:errors, 'failures.txt')
execute empty(v:errors) ? 'qall!' : 'cquit!'
